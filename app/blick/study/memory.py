"""Working something out once for each study, so that enrolling does not repeat it."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import finalize

Function = TypeVar("Function", bound=Callable[..., Any])


def per_study(function: Function) -> Function:
    """Like `functools.cache`, for a first argument that is frozen and too large to hash.

    The results go when the study does, so they must not hold it, and callers must not change them.
    """
    kept: dict[int, dict[tuple[object, ...], object]] = {}

    @wraps(function)
    def remembered(study: object, *rest: object) -> object:
        if (results := kept.get(id(study))) is None:
            results = kept[id(study)] = {}
            finalize(study, kept.pop, id(study), None)
        if rest not in results:
            results[rest] = function(study, *rest)
        return results[rest]

    return cast(Function, remembered)
