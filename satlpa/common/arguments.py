"""Validation and conversion of the keyword arguments of public functions."""

import annotationlib
import functools
import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from numbers import Integral, Real
from typing import Any

from satlpa.common.errors import UsageError, require
from satlpa.common.limits import check_count

_COUNT_PARAMETERS = {
    "n",
    "m",
    "nodes",
    "communities",
    "restarts",
    "steps",
    "rounds",
    "updates",
    "batch_size",
}


def get_signature(function: Callable[..., Any]) -> inspect.Signature:
    """Return the signature of `function`, whose annotations may use `TYPE_CHECKING` imports."""
    return inspect.signature(function, annotation_format=annotationlib.Format.FORWARDREF)


def check_keywords(owner: str, given: Iterable[str], known: Collection[str]) -> None:
    """Raise `UsageError` for the first name in `given` that is not in `known`.

    The message names `owner`, the function that was called, and suggests the closest match.
    """
    for name in given:
        if name not in known:
            import difflib

            suggestions = difflib.get_close_matches(name, known, 1)
            hint = (
                f"did you mean {suggestions[0]}?" if suggestions else f"it has {', '.join(known)}"
            )
            raise UsageError(f"{owner} has no option {name}: {hint}")


def restrict_keywords[**Parameters, Value](
    function: Callable[Parameters, Value], names: Collection[str]
) -> Callable[Parameters, Value]:
    """Wrap `function` so that its `**` parameter accepts only `names`, which `help` lists."""
    signature = get_signature(function)
    *fixed, rest = signature.parameters.values()
    added = [rest.replace(name=name, kind=rest.KEYWORD_ONLY, default=None) for name in names]
    known = [parameter.name for parameter in (*fixed, *added) if parameter.name != "self"]
    owner = function.__qualname__.removesuffix(".__init__")

    @functools.wraps(function)
    def call_checked(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Value:
        check_keywords(owner, keywords, known)
        return function(*arguments, **keywords)

    vars(call_checked)["__signature__"] = signature.replace(parameters=[*fixed, *added])
    return call_checked


def to_builtin_types(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return `arguments` with each number converted to `int` or `float`.

    NumPy's numbers can overflow and are not JSON serializable. A count must be a whole number.
    """
    return {name: _to_builtin_number(name, value) for name, value in arguments.items()}


def _to_builtin_number(name: str, value: Any) -> Any:
    if isinstance(value, bool) or not isinstance(value, Real):
        return value
    number = int(value) if isinstance(value, Integral) else float(value)
    if name not in _COUNT_PARAMETERS:
        return number
    require(number % 1 == 0, f"{name} must be a whole number, not {number}")
    check_count(name, number)
    return int(number)
