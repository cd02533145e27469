"""Name a reference as the source would: an attribute, a variable, a key, or just an item."""

from __future__ import annotations

import gc
import re
import types
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from _unleak_heap_objects import ancestors, attributes, is_a, loaded, namespace, own_dict
from _unleak_snapshot_kinds import CONTAINERS
from _unleak_snapshot_roots import frame_of

ITEM = "[...]"
# A step that the source does not spell, such as that from an instance to its dict.
UNSPOKEN = ""
# Keys are the program's data. Only those that look like the fields of a record are shown.
FEW_KEYS = 32
_FIELD = re.compile(r"[^\W\d][\w./-]{0,23}|\d{1,3}")
_CONTAINERS = set(map(id, CONTAINERS))


def _by_value(pairs: Iterable[tuple[object, object]]) -> dict[int, str]:
    return {id(value): name for name, value in reversed(list(pairs)) if type(name) is str}


class Names:
    """Is asked about a holder before what it holds, which may then turn out to be its namespace."""

    def __init__(self, namespaces: set[int]) -> None:
        self._namespaces = namespaces
        self._known: dict[int, dict[int, str]] = {}

    def of(self, parent: Any, child: int) -> str:
        """Return the name under which parent has the object at an address."""
        if id(parent) not in self._known:
            self._known[id(parent)] = {}
            with suppress(Exception):
                self._fill(parent, self._known[id(parent)])
        return self._known[id(parent)].get(child, ITEM)

    def _fill(self, parent: Any, names: dict[int, str]) -> None:
        if id(parent) in self._namespaces:
            names.update(_by_value(dict.items(parent)))
            self._module_tables(parent, names)
            return
        if is_a(parent, dict) and dict.__len__(parent) <= FEW_KEYS:
            keys = _by_value(dict.items(parent))
            names.update((key, f"[{name!r}]") for key, name in keys.items() if _FIELD.fullmatch(name))
        if id(type(parent)) in _CONTAINERS:
            return
        held = gc.get_referents(parent)
        if not any(is_a(parent, base) for base in CONTAINERS):
            unspoken = type(parent) is types.CellType
            names.update((id(child), UNSPOKEN) for child in held if unspoken or id(type(child)) in _CONTAINERS)
        if is_a(parent, type):
            self._namespaces.update(id(child) for child in held if type(child) is dict)
        names.update(self._members(parent))
        self._code(parent, held, names)
        members = attributes(parent)
        names.update(_by_value(members.items()))
        self._module_tables(members, names)
        if (table := own_dict(parent)) is not None:
            self._as_namespace(table, names)

    def _as_namespace(self, table: object, names: dict[int, str]) -> None:
        names[id(table)] = UNSPOKEN
        self._namespaces.add(id(table))

    def _module_tables(self, members: dict[str, Any], names: dict[int, str]) -> None:
        """An nn.Module files some of its attributes in tables."""
        if loaded("torch.nn", "Module") and dict.__contains__(members, "_forward_hooks"):
            for name in ("_modules", "_buffers", "_parameters"):
                if is_a(table := dict.get(members, name), dict):
                    self._as_namespace(table, names)

    @staticmethod
    def _members(parent: Any) -> dict[int, str]:
        """Return the fields of a native object, such as a method's `__self__`."""
        found = {}
        for base in ancestors(type(parent)):
            for name, slot in list(namespace(base).items()):
                if type(slot) is types.MemberDescriptorType:
                    with suppress(AttributeError, TypeError):
                        found[id(slot.__get__(parent))] = name
        if is_a(parent, BaseException):
            for name in ("args", "__traceback__", "__context__", "__cause__"):
                found[id(namespace(BaseException)[name].__get__(parent))] = name
        return found

    def _code(self, parent: Any, held: list[Any], names: dict[int, str]) -> None:
        """Name what a function captures or has for defaults, and the variables of a call."""
        if type(parent) is types.FunctionType:
            code, defaults = parent.__code__, parent.__defaults__ or ()
            parameters = code.co_varnames[: code.co_argcount]
            for values, variables in ((parent.__closure__, code.co_freevars), (defaults, parameters[-len(defaults) :])):
                if values:
                    names[id(values)] = UNSPOKEN
                    self._known[id(values)] = _by_value(zip(variables, values))
            if parent.__kwdefaults__:
                self._as_namespace(parent.__kwdefaults__, names)
        elif frame := frame_of(parent):
            names.update(_by_value(frame.f_locals.items()))
            for cell in (child for child in held if type(child) is types.CellType):
                with suppress(ValueError):
                    names[id(cell)] = names.get(id(cell.cell_contents), ITEM)
