"""Tell the project's own objects from the rest, and match them with a finding's signature."""

from __future__ import annotations

import functools
import os
import re
import types
from collections.abc import Iterable, Iterator
from itertools import compress, islice
from operator import attrgetter, methodcaller
from typing import Any

from _unleak_heap_listing import ByClass, every_class
from _unleak_heap_objects import (
    CODE_ATTRIBUTES,
    ancestors,
    attributes,
    class_name,
    code_of,
    has_graph,
    is_a,
    is_heap_type,
    is_tensor,
    loaded,
    namespace,
)

# The sort, file, name and line of finding.Mark.
Mark = tuple[str, str, str, int]

_MANGLED = re.compile(r"^_[^_]\w*?(?=__\w)")
_real_folder = functools.cache(os.path.realpath)


def _real(path: str) -> str:
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.join(_real_folder(folder), name)


def _mark(plain: dict[str, Any]) -> Mark:
    return plain["sort"], plain["path"] and _real(plain["path"]), plain["name"], plain["line"]


class Signature:
    """One finding of the plan. See finding.Signature."""

    def __init__(self, index: int, plain: dict[str, Any]) -> None:
        self.index = index
        self.kind: str = plain["kind"]
        self.package: str = plain["package"]
        self.holder = _mark(plain["holder"])
        self.attributes: list[str] = plain.get("attributes", [])
        self.chain = [_mark(mark) for mark in plain.get("marks", [])]
        self.marks = set(self.chain)
        self.subject = _mark(plain["subject"])
        self.file = _real(plain["file"])
        self.lines = range(plain["first"], plain["last"] + 1)


class Project:
    """The code under one folder. It keeps names only, never an object of the program."""

    def __init__(self, root: str) -> None:
        self._root = os.path.join(os.path.realpath(root), "")
        self._files: dict[str, str] = {}
        self._folders: dict[str, bool] = {}

    def _outside(self, folder: str) -> bool:
        """Tell whether a folder is known not to be the project's, which settles most files at little cost."""
        if folder not in self._folders:
            inside = os.path.join(_real_folder(os.path.abspath(folder)), "").startswith(self._root)
            self._folders[folder] = os.path.isabs(folder) and not inside
        return self._folders[folder]

    def file(self, name: object) -> str:
        """Return the real path of one of the project's files, or nothing."""
        if type(name) is not str:
            return ""
        if name not in self._files:
            path = "" if name.startswith("<") or self._outside(name.rpartition(os.sep)[0]) else _real(name)
            inside = path.startswith(self._root) and "site-packages" not in path[len(self._root) :]
            # A module that a library loads from memory may have a made-up relative name.
            inside = inside and (os.path.isabs(name) or os.path.exists(path))
            self._files[name] = path if inside and not os.path.basename(path).startswith("_unleak_") else ""
        return self._files[name]

    def class_file(self, kind: type) -> str:
        """Return the project's file that defines a class, or nothing."""
        members = namespace(kind)
        module = members.get("__module__")
        if type(module) is not str:
            return ""
        path = loaded(module, "__file__")
        if path is None and module == "__main__":  # Python removes it when the script ends.
            path = attributes(loaded(module, "__loader__")).get("path")
        return self.file(path)

    def derives(self, kind: type) -> bool:
        """Tell whether a class is the project's, or has a base that is."""
        return is_heap_type(kind) and any(map(self.class_file, ancestors(kind)[:-1]))

    def class_marks(self, kind: type) -> set[Mark]:
        """Return the marks that every instance of a class has."""
        marks = {("instance", path, class_name(base), 0) for base in ancestors(kind) if (path := self.class_file(base))}
        function: Any = namespace(kind).get("_forward_cls")  # PyTorch makes a class of ctx for each Function.
        if is_a(function, type):
            marks |= {("context", self.class_file(base), class_name(base), 0) for base in ancestors(function)}
        return {mark for mark in marks if mark[1]}

    def _classes(self, kinds: list[type]) -> Iterator[type]:
        """Return those of many classes that the project defines, for the price of one look at each module."""
        modules = list(map(methodcaller("get", "__module__"), map(namespace, kinds)))
        keys = list(map(id, modules))
        ours = {key for key, kind in dict(zip(keys, kinds)).items() if self.class_file(kind)}
        return compress(kinds, map(ours.__contains__, keys))

    def classes(self) -> list[type]:
        """Return the classes that the project defines."""
        return list(self._classes(every_class()))

    def _running(self, values: list[Any], code: str) -> Iterator[Any]:
        names = list(map(attrgetter(f"{code}.co_filename"), values))
        return compress(values, map(set(filter(self.file, set(names))).__contains__, names))

    def _wraps(self, value: functools.partial[Any]) -> bool:
        code = code_of(value.func)
        return bool(code and self.file(code.co_filename))

    def own(self, objects: ByClass, most: int) -> dict[int, Any]:
        """Return the project's instances, classes, functions, methods and frames, up to a number of each sort."""
        ours = {key for key, kind in objects.classes() if self.derives(kind) or "_forward_cls" in namespace(kind)}
        metaclasses = {key for key, kind in objects.classes() if type.__subclasscheck__(type, kind)}
        sorts: list[Iterable[Any]] = [
            objects.of(ours - metaclasses),
            self._classes(list(objects.of(metaclasses))),
            (method for method in objects.of({id(types.MethodType)}) if self.derives(type(method.__self__))),
            filter(self._wraps, objects.of({id(functools.partial)})),
            *(self._running(list(objects.of({key})), code) for key, code in CODE_ATTRIBUTES.items()),
        ]
        return {id(value): value for sort in sorts for value in islice(sort, most)}


class Marker:
    """Reads the marks of the objects of one graph."""

    def __init__(self, project: Project, nodes: dict[int, Any]) -> None:
        self.project = project
        self.nodes = nodes
        self._classes: dict[int, set[Mark]] = {}
        self._marks: dict[int, set[Mark]] = {}

    def of(self, key: int) -> set[Mark]:
        """Return the marks that an object has whatever it refers to."""
        if key not in self._marks:
            self._marks[key] = self._read(self.nodes[key])
        return self._marks[key]

    def _read(self, value: Any) -> set[Mark]:
        if code := code_of(value):
            path = self.project.file(code.co_filename)
            return {("code", path, code.co_name, code.co_firstlineno)} if path else set()
        if type(value) is types.MethodType:
            code = code_of(value.__func__)
            return {("method", "", code.co_name, 0)} if code else set()
        if type(value) is functools.partial:
            code = code_of(value.func)
            return {("partial", "", code.co_name, 0)} if code else set()
        if id(type(value)) not in self._classes:
            self._classes[id(type(value))] = self.project.class_marks(type(value))
        marks = self._classes[id(type(value))]
        if is_a(value, type):
            path = self.project.class_file(value)
            return marks | {("class", "", "", 0), ("class", path, "", 0), ("class", path, class_name(value), 0)}
        if is_tensor(value):
            return marks | {(sort, "", "", 0) for sort in (("tensor", "graph") if has_graph(value) else ("tensor",))}
        return marks

    def within(self, part: set[int]) -> set[Mark]:
        """Return the marks of some objects, and of the attributes that lead from one of them to another."""
        marks: set[Mark] = set()
        for key in part:
            marks |= self.of(key)
            for name, child in attributes(self.nodes[key]).items():
                if id(child) in part:
                    marks.add(("attribute", "", _MANGLED.sub("", name), 0))
                    marks.update(("table", "", word.removesuffix("s"), 0) for word in name.split("_"))
                    if name == "_modules" and is_a(child, dict):  # nn.Module files its parts here.
                        parts = dict.items(child)
                        marks |= {("attribute", "", n, 0) for n, m in parts if type(n) is str and id(m) in part}
        return marks

    def subjects(self, signature: Signature, part: set[int]) -> set[int]:
        """Return the objects in part that are of the sort that a finding is about."""
        if signature.subject[0]:
            return {key for key in part if signature.subject in self.of(key)}
        # The source does not say, so it is whatever carries data and is no link of the chain.
        rest = (key for key in part if not signature.marks & self.of(key))
        return {key for key in rest if type(self.nodes[key]) is types.FrameType or self.has(key, "instance", "tensor")}

    def has(self, key: int, *sorts: str) -> bool:
        """Tell whether an object has a mark of one of the sorts."""
        return any(mark[0] in sorts for mark in self.of(key))
