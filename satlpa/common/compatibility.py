"""Workarounds for torch-geometric 2.8.1 on Python 3.14 and 3.15.

`import satlpa` applies them. They import neither torch nor torch-geometric, and they also cover
the layers of a user's own network, whichever package is imported first.
"""

import typing
import warnings


def apply_torch_geometric_workarounds() -> None:
    """Let `MessagePassing` layers be constructed, and torch-geometric be imported silently."""
    # torch_geometric.inspector.eval_type omits the argument `type_params`. That is deprecated in
    # Python 3.14 and a TypeError in 3.15. The default `()` is the value that 3.14 substitutes.
    if evaluate_type := getattr(typing, "_eval_type", None):
        evaluate_type.__defaults__ = ((),)
    # torch-geometric calls torch.jit.script on import. With `append`, a user's filters come first.
    warnings.filterwarnings("ignore", "`torch.jit.script` is", FutureWarning, append=True)
