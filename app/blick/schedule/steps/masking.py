"""What the browser may know of a step follows from the types of the step's fields."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

from msgspec import Struct

_Value = TypeVar("_Value")

# An object's name, which the browser gets as an opaque key.
Object = Annotated[str, "object"]
# A field that stays on the server.
Private = Annotated[_Value, "private"]

Mask = Callable[[Any, Mapping[str, str]], Any]


@cache
def mask_for(annotation: Any) -> Mask | None:
    """What masks a value of this type, in its JSON form. None if there is nothing to hide."""
    if annotation == Object:
        return lambda name, keys: keys[name]
    if isinstance(annotation, type) and issubclass(annotation, Struct):
        return _struct_mask(annotation)
    inner = next(filter(None, map(mask_for, get_args(annotation))), None)
    if inner and get_origin(annotation) is list:
        return lambda values, keys: [inner(value, keys) for value in values]
    return inner


def _struct_mask(struct: type[Struct]) -> Mask:
    hints = get_type_hints(struct, include_extras=True)
    fields = {name: hints[name] for name in struct.__struct_fields__}
    private = [name for name, hint in fields.items() if "private" in get_args(hint)]
    masks = {name: mask for name, hint in fields.items() if (mask := mask_for(hint))}

    def masked(values: dict[str, Any], keys: Mapping[str, str]) -> dict[str, Any]:
        for name in private:
            values.pop(name, None)
        for name, mask in masks.items():
            if name in values:
                values[name] = mask(values[name], keys)
        return values

    return masked
