"""Counts the storage of live tensors, including those that only autograd holds."""

from __future__ import annotations

import contextlib
import sys
from typing import Any, NoReturn

from _unleak_heap_listing import ByClass

# The methods that give a sparse tensor's dense parts, by layout.
_BY_ROWS = ("crow_indices", "col_indices", "values")
_BY_COLUMNS = ("ccol_indices", "row_indices", "values")
PARTS = {
    "torch.sparse_coo": ("_indices", "_values"),
    "torch.sparse_csr": _BY_ROWS,
    "torch.sparse_bsr": _BY_ROWS,
    "torch.sparse_csc": _BY_COLUMNS,
    "torch.sparse_bsc": _BY_COLUMNS,
}


def census(objects: ByClass | None = None) -> dict[str, dict[str, int]] | None:
    """Return the totals of each device, or None if the program has not loaded torch."""
    torch = sys.modules.get("torch")
    if torch is None or "autograd" not in vars(torch):
        return None
    # The first keeps subclasses and modes from seeing the census.
    with torch._C.DisableTorchFunction(), torch.no_grad(), ByClass() as fresh:
        return _Census(torch).take(objects or fresh.add_listed())


def describe(devices: dict[str, dict[str, int]] | None) -> str:
    """Say a census on one line."""
    if devices is None:
        return "torch is not loaded"
    lines = [
        f"{name}: {total['bytes']:,} bytes in {total['count']:,} storages, "
        f"{total['saved_for_backward_bytes']:,} saved for backward"
        for name, total in sorted(devices.items())
    ]
    return "; ".join(lines) or "no live tensors"


def _refuse(*_event: object) -> NoReturn:
    raise RuntimeError("the census runs none of the program's code")


def unpack(node: object, name: str) -> object:
    """Read a saved value, unless that would run an unpack hook, which may copy or recompute it."""
    tracer = sys.gettrace()
    sys.settrace(_refuse)
    try:
        return getattr(node, name)
    except Exception:  # Also if backward() has freed it, or it was changed in place.
        return None
    finally:
        sys.settrace(tracer)


class _Census:
    def __init__(self, torch: Any) -> None:
        # Attributes are read through the C classes, past whatever a subclass overrides.
        self.tensor = torch.Tensor.__base__
        self.context = torch._C._FunctionBase
        self.sizes: dict[tuple[str, int], int] = {}
        self.saved: set[tuple[str, int]] = set()
        # A node's Python object lasts only while it is held, and its id with it.
        self.nodes: dict[int, object] = {}
        self.pending: list[Any] = []
        self.saved_names: dict[type, list[str]] = {}

    def take(self, objects: ByClass) -> dict[str, dict[str, int]]:
        wanted = (self.tensor, self.context)
        for candidate in objects.of(key for key, kind in objects.classes() if issubclass(kind, wanted)):
            if issubclass(type(candidate), self.tensor):
                self.add_tensor(candidate)
            else:
                self.add_node(candidate)
        while self.pending:
            # A custom function's ctx can outlive its node, and then raises.
            with contextlib.suppress(RuntimeError):
                self.visit(self.pending.pop())
        devices: dict[str, dict[str, int]] = {}
        for key, size in self.sizes.items():
            total = devices.setdefault(key[0], {"count": 0, "bytes": 0, "saved_for_backward_bytes": 0})
            total["count"] += 1
            total["bytes"] += size
            total["saved_for_backward_bytes"] += size if key in self.saved else 0
        return devices

    def read(self, tensor: object, name: str) -> Any:
        return getattr(self.tensor, name).__get__(tensor)

    def add_tensor(self, tensor: object, saved: bool = False) -> None:
        # Tensors without storage of their own, such as wrapper subclasses, raise errors of several types.
        with contextlib.suppress(Exception):
            parts = PARTS.get(str(self.read(tensor, "layout")))
            for dense in [self.read(tensor, part)() for part in parts] if parts else [tensor]:
                self.add_storage(dense, saved)
        with contextlib.suppress(Exception):
            node = self.read(tensor, "grad_fn")
            self.add_node(node)
            if node is None or self.read(tensor, "retains_grad"):
                gradient = self.read(tensor, "grad")
                if gradient is not None and gradient is not tensor:
                    self.add_tensor(gradient)

    def add_storage(self, tensor: object, saved: bool) -> None:
        if hasattr(self.tensor, "untyped_storage"):
            storage = self.read(tensor, "untyped_storage")()
        else:
            storage = self.read(tensor, "_storage" if hasattr(self.tensor, "_storage") else "storage")()
        size = storage.size() * storage.element_size()
        if size and storage.device.type != "meta" and storage.data_ptr():
            key = (str(storage.device), storage.data_ptr())
            self.sizes[key] = max(size, self.sizes.get(key, 0))
            if saved:
                self.saved.add(key)

    def add_node(self, node: object) -> None:
        if node is not None and id(node) not in self.nodes:
            self.nodes[id(node)] = node
            self.pending.append(node)

    def visit(self, node: Any) -> None:
        kind = type(node)
        if kind not in self.saved_names:
            custom = issubclass(kind, self.context)
            built_in = [name[len("_raw") :] for name in dir(kind) if name.startswith("_raw_saved_")]
            self.saved_names[kind] = ["saved_tensors"] if custom else built_in
        for name in self.saved_names[kind]:
            value = unpack(node, name)
            for item in value if isinstance(value, tuple) else (value,):
                if issubclass(type(item), self.tensor):
                    self.add_tensor(item, saved=True)
        if kind.__name__ == "AccumulateGrad":
            self.add_tensor(node.variable)
        for earlier, _ in node.next_functions:
            self.add_node(earlier)
