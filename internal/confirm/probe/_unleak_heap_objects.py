"""Read objects without running any of the program's code.

Every read goes through a built-in type's own descriptor, and objects and classes
are compared by identity: `isinstance`, `getattr` and `==` can all call the program.
"""

from __future__ import annotations

import gc
import operator
import sys
import types
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import compress
from typing import Any

_namespace = type.__dict__["__dict__"].__get__
class_name = type.__dict__["__name__"].__get__
module_namespace = _namespace(types.ModuleType)["__dict__"].__get__
_mro = type.__dict__["__mro__"].__get__
flags = type.__dict__["__flags__"].__get__
dict_offset = type.__dict__["__dictoffset__"].__get__
_HEAP_TYPE = 1 << 9
# Calls a method that is written in C, without a line of Python.
call: Callable[..., int] = getattr(operator, "call", types.MethodDescriptorType.__call__)


def namespace(kind: type) -> Mapping[str, Any]:
    """Return what a class itself defines."""
    return _namespace(kind) or {}


def ancestors(kind: type) -> tuple[type, ...]:
    """Return a class and its bases. A native class that its library never finished has none."""
    return _mro(kind) or ()


def is_a(value: object, base: type) -> bool:
    """Tell whether the real class of value derives from base."""
    return type.__subclasscheck__(base, type(value))


def is_heap_type(kind: type) -> bool:
    """Tell whether a class was made at run time, as every one written in Python is."""
    return bool(flags(kind) & _HEAP_TYPE)


def loaded(module: str, name: str) -> Any:
    """Return a global of a module that the program has imported, or None."""
    found = sys.modules.get(module)
    return module_namespace(found).get(name) if is_a(found, types.ModuleType) else None


def tensor_class() -> Any:
    """Return the native base of tensors, or None."""
    return loaded("torch._C", "TensorBase") or loaded("torch._C", "_TensorBase")


def is_tensor(value: object) -> bool:
    """Tell whether value is a tensor."""
    base = tensor_class()
    return base is not None and is_a(value, base)


def has_graph(value: object) -> bool:
    """Tell whether value is a tensor that keeps an autograd graph."""
    if not is_tensor(value):
        return False
    with loaded("torch._C", "DisableTorchFunction")():
        return not tensor_class().is_leaf.__get__(value)


def own_dict(value: object) -> dict[Any, Any] | None:
    """Return the dict that has the attributes of an instance."""
    if dict_offset(type(value)) and not is_a(value, type):
        for base in ancestors(type(value)):
            slot = namespace(base).get("__dict__")
            if type(slot) is types.GetSetDescriptorType or type(slot) is types.MemberDescriptorType:
                with suppress(AttributeError, TypeError):
                    found = slot.__get__(value)
                    return found if is_a(found, dict) else None
    return None


def attributes(value: Any) -> dict[str, Any]:
    """Return the attributes and slots that value itself stores."""
    items = namespace(value).items() if is_a(value, type) else dict.items(own_dict(value) or {})
    found = {name: item for name, item in list(items) if type(name) is str}
    for base in ancestors(type(value)):
        if "__slots__" in namespace(base):
            for name, slot in list(namespace(base).items()):
                if type(slot) is types.MemberDescriptorType:
                    with suppress(AttributeError, TypeError):
                        found[name] = slot.__get__(value)
    return found


def code_of(value: Any) -> types.CodeType | None:
    """Return the code of a function, a frame, a generator or a coroutine."""
    name = CODE_ATTRIBUTES.get(id(type(value)))
    return getattr(value, name) if name else None


CODE_ATTRIBUTES = {
    id(types.FunctionType): "__code__",
    id(types.FrameType): "f_code",
    id(types.GeneratorType): "gi_code",
    id(types.CoroutineType): "cr_code",
    id(types.AsyncGeneratorType): "ag_code",
}


def hidden_referents(value: Any) -> list[Any]:
    """Return what an object holds although the collector does not see it."""
    array = loaded("numpy", "ndarray")
    if array is not None and is_a(value, array):
        base = array.base.__get__(value)
        if base is not None:
            return [base]
        return list(array.flat.__get__(value)) if array.dtype.__get__(value).kind == "O" else []
    found = None if gc.is_tracked(value) else own_dict(value)
    return [] if found is None else [found]


def _storage(tensor: object) -> tuple[int, int]:
    base = tensor_class()
    # Sparse and wrapper tensors have no storage of their own.
    with suppress(RuntimeError), loaded("torch._C", "DisableTorchFunction")():
        storage = (getattr(base, "untyped_storage", None) or base.storage)(tensor)
        return storage._cdata, storage.size() * storage.element_size() if storage.data_ptr() else 0
    return 0, 0


def sizer(kind: type) -> Callable[[Any], int]:
    """Return the first `__sizeof__` of a class that is written in C."""
    sizers = (namespace(base).get("__sizeof__") for base in ancestors(kind))
    return next((found for found in sizers if type(found) is types.MethodDescriptorType), object.__sizeof__)


def size(values: list[Any]) -> int:
    """Return the bytes of distinct objects, with each tensor storage once."""
    keys = list(map(id, map(type, values)))
    samples = dict(zip(keys, values))
    sizers = {key: sizer(type(sample)) for key, sample in samples.items()}
    tensors = {key for key, sample in samples.items() if is_tensor(sample)}
    storages = dict(map(_storage, compress(values, map(tensors.__contains__, keys))))
    return sum(map(call, map(sizers.__getitem__, keys), values)) + sum(storages.values())
