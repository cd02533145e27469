"""A callback that does not keep its object alive."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from types import MethodType
from typing import Any, TypeVar


class WeakCallback:
    """Call a bound method without keeping its object alive."""

    T = TypeVar("T")

    def __init__(self, method: Any) -> None:
        self._owner = weakref.ref(method.__self__)
        self._function, self._hash = method.__func__, hash(method)
        self.__name__ = getattr(method, "__name__", "callback")
        self.__doc__ = method.__doc__

    @classmethod
    def of(cls, call: Callable[..., T], *owner: object) -> Callable[..., T]:
        return cls(MethodType(call, *owner) if owner else call)

    @property
    def __wrapped__(self) -> MethodType:
        if (owner := self._owner()) is None:
            raise ReferenceError(f"the object of {self._function} is gone")
        return MethodType(self._function, owner)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.__wrapped__(*args, **kwargs)

    def __eq__(self, other: object) -> bool:
        alive = self._owner() is not None
        return self is other or (alive and other == self.__wrapped__)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return self.of, (self._function, self.__wrapped__.__self__)
