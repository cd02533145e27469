"""What tensors and autograd nodes hold in C++. Nothing here calls into a device's runtime."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from _unleak_heap_objects import class_name, loaded, tensor_class
from _unleak_snapshot_kinds import Kinds
from _unleak_tensors import PARTS, unpack

# A guess at a node's size in C++. It is all that leaks of a graph after `backward()`.
NODE_BYTES = 500


class Autograd:
    """Reads through the C classes, past whatever a subclass overrides."""

    def __init__(self, kinds: Kinds) -> None:
        self._kinds = kinds
        self._tensor = tensor_class()
        self._plain = {id(loaded("torch", "Tensor")), id(loaded("torch.nn.parameter", "Parameter"))}
        self._saved_names: dict[int, list[str]] = {}
        self._devices: dict[object, int] = {}
        self._storages: dict[int, tuple[int, int]] = {}
        self._wrappers: list[Any] = []

    def _read(self, tensor: object, name: str) -> Any:
        return getattr(self._tensor, name).__get__(tensor)

    def tensor(self, tensor: object, held: list[Any], edges: list[int]) -> None:
        """Add a tensor's graph and gradient to held, and the address of its memory to edges."""
        with suppress(RuntimeError):  # A view whose base was changed in place has no graph to give.
            node = self._read(tensor, "grad_fn")
            if node is not None:
                held.append(node)
            if node is None or self._read(tensor, "retains_grad"):
                held.append(self._read(tensor, "grad"))
        if self._read(tensor, "is_sparse") or self._read(tensor, "is_sparse_csr"):
            if self._read(tensor, "is_cpu"):  # To take it apart is to run operators.
                held += [self._read(tensor, part)() for part in PARTS[str(self._read(tensor, "layout"))]]
            return
        storage = (getattr(self._tensor, "untyped_storage", None) or self._tensor.storage)(tensor)
        self._wrappers.append(storage)
        # The storage of a subclass that wraps other tensors has a size, but no memory.
        if id(type(tensor)) in self._plain or storage.data_ptr():
            edges.append(id(storage))
            self.storage(storage, edges)

    def storage(self, storage: Any, edges: list[int]) -> None:
        """Add the address of a storage's memory, which all its views share, to edges."""
        device = storage.device
        if device not in self._devices:
            self._devices[device] = self._kinds.device(str(device)) if device.type != "meta" else 0
        if self._devices[device]:
            self._storages[storage._cdata] = self._devices[device], storage.size() * storage.element_size()
            edges.append(storage._cdata)

    def new_storages(self) -> tuple[list[int], list[int], list[int]]:
        """Return the addresses, devices and sizes of the memory that was met since the last call."""
        found, self._storages = self._storages, {}
        return list(found), [device for device, _ in found.values()], [size for _, size in found.values()]

    def node(self, node: Any, held: list[Any]) -> None:
        """Add the nodes before an autograd node, and what it has saved, to held."""
        kind = type(node)
        names = self._saved_names.get(id(kind))
        if names is None:
            names = self._saved_names[id(kind)] = [name for name in type.__dir__(kind) if name[:11] == "_raw_saved_"]
        held += [earlier for earlier, _ in node.next_functions if earlier is not None]
        if class_name(kind) == "AccumulateGrad":
            held.append(node.variable)
        for name in names:
            try:
                raw = getattr(node, name)
                held += [saved.data for saved in raw] if type(raw) is tuple else [raw.data]
            except RuntimeError:  # backward() has freed it.
                pass
            except AttributeError:  # An older torch gives it only unpacked.
                value = unpack(node, "saved_tensors" if name == "_raw_saved_tensors" else name[len("_raw") :])
                held += value if type(value) is tuple else [value]
