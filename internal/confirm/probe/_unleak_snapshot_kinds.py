"""What a snapshot knows of each class: how to size its objects, and where their references are."""

from __future__ import annotations

import types
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from _unleak_heap_marks import Project
from _unleak_heap_objects import ancestors, class_name, dict_offset, flags, loaded, namespace, sizer, tensor_class

_COLLECTED, _MANAGED_DICT = 1 << 14, 1 << 4
# What `__sizeof__` leaves out: the collector's header, and a guess at an instance's own array of values.
_HEADER_BYTES, _VALUES_BYTES = 16, 56

CONTAINERS = (dict, list, tuple, set, frozenset, deque)
GENERATORS = (types.GeneratorType, types.CoroutineType, types.AsyncGeneratorType)
_RUNNING = (types.FunctionType, types.MethodType, types.FrameType, *GENERATORS)


def _sort(kind: type) -> str:
    for sort, bases in (
        ("container", CONTAINERS),
        ("code", _RUNNING),
        ("tensor", [tensor_class()]),
        ("node", [loaded("torch._C", "_FunctionBase")]),
        ("storage", [loaded("torch._C", "StorageBase")]),
        ("array", [loaded("numpy", "ndarray")]),
    ):
        if any(base is not None and type.__subclasscheck__(base, kind) for base in bases):
            return sort
    # The nodes of torch's own operators have no base in common.
    return "node" if type(namespace(kind).get("next_functions")) is types.GetSetDescriptorType else ""


def _package(kind: type) -> str:
    module = None
    with suppress(AttributeError):
        module = vars(type)["__module__"].__get__(kind)
    # A native class is often in a private twin of its module, such as `_asyncio`.
    return module.partition(".")[0].lstrip("_") if type(module) is str else ""


class Kinds:
    """The classes met so far, by id, since a metaclass may have its own idea of equality."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.legend: dict[int, dict[str, object]] = {}
        self.sorts: dict[int, str] = {}
        self.sizers: dict[int, Callable[[Any], int]] = {}
        self.dicts: set[int] = set()
        self.generators = set(map(id, GENERATORS))
        # The classes whose objects hold what the collector does not see, and those whose objects may hold anything.
        self.opaque: set[int] = set()
        self.holding: set[int] = set()

    def of(self, values: list[Any]) -> tuple[list[int], set[int]]:
        """Return the id of each value's class, and the set of those."""
        keys = list(map(id, map(type, values)))
        present = set(keys)
        if new := present.difference(self.sorts):
            kinds = dict(zip(keys, map(type, values)))
            for key in new:
                self._learn(key, kinds[key])
        return keys, present

    def _learn(self, key: int, kind: type) -> None:
        sort = self.sorts[key] = _sort(kind)
        self.sizers[key] = sizer(kind)
        collected = flags(kind) & _COLLECTED
        if type.__subclasscheck__(dict, kind):
            self.dicts.add(key)
        if sort in ("tensor", "node", "storage", "array") or (not collected and dict_offset(kind)):
            self.opaque.add(key)
        if collected or key in self.opaque:
            self.holding.add(key)
        self.legend[key] = {
            "name": class_name(kind),
            "sort": sort,
            "extra": _HEADER_BYTES * bool(collected) + _VALUES_BYTES * bool(flags(kind) & _MANAGED_DICT),
            "classes": [
                {"name": class_name(base), "file": file}
                for base in ancestors(kind)
                if (file := self._project.class_file(base))
            ],
            "package": next((_package(b) for b in ancestors(kind) if not self._project.class_file(b)), ""),
        }

    def device(self, name: str) -> int:
        """Return the key of the class that stands for the memory of a device."""
        key = 2 * int.from_bytes(name.encode()[-7:], "big") + 1  # No address is odd.
        self.legend[key] = {"name": "storage", "sort": "memory", "device": name}
        return key
