"""Write the whole heap as columns of addresses, and then name the few references that unleak asks about.

The files of a snapshot NAME, in their order, are `NAME.walk` from unleak, `NAME.dump`, `NAME.legend`,
`NAME.edges` from unleak, and `NAME.names`, or at any point `NAME.failed`. Package heap has their formats.
"""

from __future__ import annotations

import gc
import json
import operator
import struct
import sys
import types
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from itertools import chain, compress, filterfalse, repeat
from typing import Any

from _unleak_heap_listing import OWN_REFERENCES, listed
from _unleak_heap_marks import Project
from _unleak_heap_objects import call, hidden_referents, loaded
from _unleak_native import Folder
from _unleak_snapshot_kinds import Kinds
from _unleak_snapshot_names import Names
from _unleak_snapshot_roots import Roots, code_name
from _unleak_snapshot_torch import NODE_BYTES, Autograd

CHUNK = 20_000
LEAST_PAUSE, MOST_PAUSE = 0.01, 0.2
# The keys of a smaller dict are mostly names that the code has too.
MANY_KEYS = 64
_flat = chain.from_iterable


def _numbers(values: list[int]) -> bytes:
    return struct.Struct(f"{len(values)}Q").pack(*values)


def _block(keys: list[int], kinds: list[int], sizes: list[int], degrees: list[int], edges: list[int]) -> bytes:
    return b"".join(map(_numbers, ([len(keys), len(degrees), len(edges)], keys, kinds, sizes, degrees, edges)))


def _with_tuples(objects: list[Any]) -> list[Any]:
    """Add the finished tuples, which a listing among running threads leaves out."""
    seen: set[int] = set()
    fresh = objects
    while fresh:
        met = {id(value): value for value in gc.get_referents(*fresh) if type(value) is tuple and gc.is_tracked(value)}
        fresh = [met[key] for key in met.keys() - seen]
        seen.update(met)
        objects += fresh
    return objects


class _Dump:
    """Keeps every object that it has written, so that no address comes to mean another."""

    def __init__(self, objects: list[Any], project: Project) -> None:
        self.objects = objects
        self.kinds = Kinds(project)
        self.codes: dict[int, dict[str, object]] = {}
        self.suspended: list[Any] = []
        self._project = project
        self._done = 0
        self._seen: set[int] = set()
        self._native: dict[int, Any] = {}
        self._pending: list[Any] = []
        self._autograd = Autograd(self.kinds)

    def blocks(self) -> Iterator[bytes]:
        """Yield the objects that have come since the last call, and all that they lead to."""
        while self._done < len(self.objects) or self._pending:
            if self._done < len(self.objects):
                chunk = self.objects[self._done : self._done + CHUNK]
                self._done += len(chunk)
                yield from self._plain(chunk)
            else:
                chunk = self._pending[-CHUNK:]
                del self._pending[-CHUNK:]
                yield from self._opaque(chunk)

    def _sizes(self, values: list[Any], kinds: list[int]) -> list[int]:
        sizers = self.kinds.sizers
        with suppress(Exception):
            sizes = list(map(call, map(sizers.__getitem__, kinds), values))
            if min(sizes, default=0) >= 0:
                return sizes
        sizes = []
        for value, kind in zip(values, kinds):
            try:
                sizes.append(max(int(sizers[kind](value)), 0))
            except Exception:  # A native class may refuse, as for a closed file.
                sizes.append(0)
        return sizes

    def _plain(self, chunk: list[Any]) -> Iterator[bytes]:
        kinds, present = self.kinds.of(chunk)
        referents = list(map(gc.get_referents, chunk))
        if not present.isdisjoint(self.kinds.dicts):
            # The collector passes over the keys of a dict in which all are strings.
            large = map(operator.ge, map(len, referents), repeat(MANY_KEYS))
            for value, kind, held in compress(zip(chunk, kinds, referents), large):
                if kind in self.kinds.dicts and len(held) < 2 * dict.__len__(value):
                    held += dict.keys(value)
        if not present.isdisjoint(self.kinds.generators):
            self.suspended += compress(chunk, map(self.kinds.generators.__contains__, kinds))
        if not present.isdisjoint(self.kinds.opaque):
            self._queue(compress(chunk, map(self.kinds.opaque.__contains__, kinds)))
        children = list(_flat(referents))
        edges = list(map(id, children))
        yield _block(list(map(id, chunk)), kinds, self._sizes(chunk, kinds), list(map(len, referents)), edges)
        yield self._untracked(children)

    def _queue(self, values: Iterable[Any]) -> None:
        for value in values:
            if id(value) not in self._native:
                self._native[id(value)] = value
                self._pending.append(value)

    def _untracked(self, children: list[Any]) -> bytes:
        """Write those that hold nothing, which may have been written before, and keep the rest for later."""
        loose = list(filterfalse(gc.is_tracked, children))
        distinct = dict(zip(map(id, loose), loose))
        loose = list(distinct.values())
        kinds, present = self.kinds.of(loose)
        if not present.isdisjoint(self.kinds.holding):
            keys = set(compress(distinct, map(self.kinds.holding.__contains__, kinds))) - self._seen
            self._seen |= keys
            self.objects += map(distinct.__getitem__, keys)
        if id(types.CodeType) in present:
            for code in compress(loose, map(id(types.CodeType).__eq__, kinds)):
                if file := self._project.file(code.co_filename):
                    self.codes[id(code)] = {"name": code_name(code), "file": file, "line": code.co_firstlineno}
        return _block(list(distinct), kinds, self._sizes(loose, kinds), [], [])

    def _opaque(self, chunk: list[Any]) -> Iterator[bytes]:
        """Write objects again, with what they hold natively."""
        kinds, _ = self.kinds.of(chunk)
        sizes = self._sizes(chunk, kinds)
        degrees, children = [], []
        edges: list[int] = []
        for i, (value, kind) in enumerate(zip(chunk, kinds)):
            sort, before = self.kinds.sorts[kind], len(edges)
            held = gc.get_referents(value)
            with suppress(Exception):  # What will not be read stays among the unexplained bytes.
                if sort == "node":
                    sizes[i] += NODE_BYTES
                    self._autograd.node(value, held)
                elif sort == "tensor":
                    self._autograd.tensor(value, held, edges)
                elif sort == "storage":
                    self._autograd.storage(value, edges)
                else:
                    held += hidden_referents(value)
            edges += map(id, held)
            children += held
            degrees.append(len(edges) - before)
        child_kinds, _ = self.kinds.of(children)
        self._queue(compress(children, map(self.kinds.opaque.__contains__, child_kinds)))
        yield _block(list(map(id, chunk)), kinds, sizes, degrees, edges)
        yield self._untracked(children)
        yield _block(*self._autograd.new_storages(), [], [])


def _parts(counts: bytes, dump: _Dump, roots: Roots, traceback: types.TracebackType | None) -> Iterator[bytes]:
    yield _numbers([len(counts) // 8]) + counts
    yield from dump.blocks()
    roots.find(dump.suspended, traceback)
    dump.objects += roots.made
    yield from dump.blocks()


def _wait(folder: Folder, name: str) -> bytes:
    pause = LEAST_PAUSE
    while (content := folder.take(name)) is None:
        if not folder.pause(pause):
            raise OSError("unleak has ended")
        pause = min(pause * 1.1, MOST_PAUSE)
    return content


def _converse(folder: Folder, name: str, project: Project, traceback: types.TracebackType | None, copy: bool) -> None:
    if copy:
        _wait(folder, f"{name}.walk")
        gc.unfreeze()
    objects = gc.get_objects() if copy else _with_tuples(listed())
    # The references that the heap does not account for are native code's.
    counts = _numbers(list(map(operator.sub, map(sys.getrefcount, objects), repeat(OWN_REFERENCES))))
    dump, roots = _Dump(objects, project), Roots(project)
    # It keeps subclasses and modes from seeing the walk.
    with (loaded("torch._C", "DisableTorchFunction") or nullcontext)():
        folder.write(f"{name}.dump", _parts(counts, dump, roots, traceback))
    legend = {"types": dump.kinds.legend, "codes": dump.codes, "roots": roots.legend}
    folder.write(f"{name}.legend", [json.dumps(legend).encode()])
    pairs = memoryview(_wait(folder, f"{name}.edges")).cast("Q")
    wanted = set(pairs[::2])
    parents = {id(value): value for value in compress(objects, map(wanted.__contains__, map(id, objects)))}
    names = Names(roots.namespaces)
    found = [names.of(parents.get(parent), child) for parent, child in zip(pairs[::2], pairs[1::2])]
    folder.write(f"{name}.names", [json.dumps(found).encode()])
    if copy:  # To free a tensor's wrapper would release the GIL, so the copy ends while they are held.
        _wait(folder, f"{name}.never")


def serve(folder: Folder, name: str, project: Project, traceback: types.TracebackType | None, copy: bool) -> None:
    """Take one snapshot, in a copy of the process or else in the process itself."""
    try:
        _converse(folder, name, project, traceback, copy)
    except Exception as error:
        with suppress(OSError):
            folder.write(f"{name}.failed", [repr(error).encode()])
