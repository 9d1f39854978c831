"""Pickling a user's functions and classes by value, for another process."""

import annotationlib
import io
import sys
from types import FunctionType
from typing import Any

import cloudpickle


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, annotationlib.ForwardRef):  # It holds the namespace of its class.
            return annotationlib.ForwardRef, (value.__forward_arg__,)
        try:
            return super().reducer_override(value)
        except NameError:
            if not isinstance(value, FunctionType):
                raise
        # cloudpickle evaluates `__annotations__`, which fails for a name that is imported only
        # under TYPE_CHECKING. Strings are what `from __future__ import annotations` would give.
        string_format = annotationlib.Format.STRING
        value.__annotations__ = annotationlib.get_annotations(value, format=string_format)
        return super().reducer_override(value)


def serialize_object(value: object) -> bytes:
    """Pickle `value`, which may hold lambdas and definitions in `__main__`, for `pickle.loads`."""
    if "torch_geometric" in sys.modules:
        _register_generated_modules()
    stream = io.BytesIO()
    _Pickler(stream).dump(value)
    return stream.getvalue()


def _register_generated_modules() -> None:
    """torch-geometric replaces methods of a MessagePassing class by those of generated modules."""
    for name, module in list(sys.modules.items()):
        if name.endswith(("_propagate", "_edge_updater")) and hasattr(module, "CollectArgs"):
            cloudpickle.register_pickle_by_value(module)
