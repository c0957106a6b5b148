"""A dict that can be a field of a frozen dataclass."""

from typing import Any, NoReturn, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class FrozenDict(dict[Key, Value]):
    """It cannot be changed, so it can be hashed."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("A FrozenDict cannot be changed.")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse


def freeze_dicts(instance: Any) -> None:
    """For the `__post_init__` of a frozen dataclass, so that it can be hashed."""
    for name, value in vars(instance).items():
        if type(value) is dict:
            object.__setattr__(instance, name, FrozenDict(value))
