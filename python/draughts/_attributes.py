"""What users and subclasses add to an object, for copies and pickles."""

import contextlib
from types import MemberDescriptorType
from typing import Any


def _slots(owner: object) -> dict[str, MemberDescriptorType]:
    """By descriptor, as `__slots__` may be one string and does not mangle private names."""
    return {
        name: member
        for base in reversed(type(owner).__mro__)
        if vars(base).get("__slots__")
        for name, member in vars(base).items()
        if isinstance(member, MemberDescriptorType)
    }


def slot_values(owner: object) -> dict[str, Any]:
    """The slots that hold a value."""
    values = {}
    for name, member in _slots(owner).items():
        with contextlib.suppress(AttributeError):
            values[name] = member.__get__(owner)
    return values


def set_slot_values(owner: object, values: dict[str, Any]) -> None:
    """Fill slots, whatever the class's `__setattr__` does."""
    for name, value in values.items():
        object.__setattr__(owner, name, value)


def state_with(owner: object, **replaced: object) -> Any:
    """The default result of `__getstate__`, with some attributes replaced."""
    in_dict = vars(owner) | replaced
    in_slots = slot_values(owner)
    return (in_dict, in_slots) if in_slots else in_dict
