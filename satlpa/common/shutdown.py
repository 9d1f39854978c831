"""A faster exit for a process that has imported large libraries."""

import gc
import sys


def skip_final_collection() -> None:
    """Exempt all live objects from the garbage collection at exit, unless triton is loaded.

    That collection takes 0.1 s with numba and 0.5 s with torch. But triton, which `torch.optim`
    imports, binds its types with nanobind, and nanobind reports every uncollected one as a leak.
    """
    if "triton" not in sys.modules:
        gc.freeze()
