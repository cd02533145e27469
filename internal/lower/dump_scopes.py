"""Print what CPython's ast and symtable say of a file, for the tests to compare.

Standard input names one file a line. Each gives one line for each definition and
scope, or the line "refused", and then an empty line.

The facts of `lower` leave out six things on purpose, so this does too:

- Annotations and the bounds and defaults of type parameters, which only some versions
  of Python evaluate. A `type` statement is a plain assignment.
- Type parameters as variables. They hide outer names, and are not captured.
- The compiler's own names: `.0` and the like, `__type_params__` and `__class__`.
- The free names of a class body or comprehension, which ends before the function
  around it goes on. A variable is a cell only if a function captures it.
- The cells of a comprehension outside any function. They are made once, on import.
- Inlining. A comprehension is a scope, as it is before Python 3.12.
"""

from __future__ import annotations

import ast
import symtable
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

# A generator expression that reads this name stands for a comprehension.
MARK = "_was_a_comprehension"
UNEVALUATED = ("returns", "bound", "default_value")
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def simplify(node: ast.AST, definitions: list[str]) -> ast.AST:
    """Rewrite a tree so that every version's symtable says the same of it."""
    if isinstance(node, DEFINITIONS):
        definitions.append(f"{node.name} is defined at {node.lineno}:{node.col_offset}")
    parts = vars(node)
    if isinstance(node, ast.AnnAssign):
        node.annotation = ast.Constant(0)
    for name, part in parts.items():
        if name in UNEVALUATED or (name == "annotation" and isinstance(node, ast.arg)):
            parts[name] = None
        elif isinstance(part, list):
            part[:] = [simplify(p, definitions) if isinstance(p, ast.AST) else p for p in part]
        elif isinstance(part, ast.AST):
            parts[name] = simplify(part, definitions)
    if isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp):
        elements = [parts[name] for name in ("elt", "key", "value") if parts.get(name)]
        return ast.GeneratorExp(ast.Tuple([*elements, ast.Name(MARK)]), node.generators)
    if type(node).__name__ == "TypeAlias":
        return ast.Assign([parts["name"]], parts["value"], lineno=0)
    return node


@dataclass
class Scope:
    kind: str
    path: str
    parent: Scope | None
    local: set[str] = field(default_factory=set)
    free: set[str] = field(default_factory=set)
    cell: set[str] = field(default_factory=set)

    def outwards(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def capture(self, name: str) -> None:
        for owner in self.outwards():
            if owner.kind == "class" and name == "__class__":
                return
            if owner.kind != "class" and name in owner.local:
                in_call = any(scope.kind == "function" for scope in owner.outwards())
                if in_call and owner.kind != "generic":
                    self.free.add(name)
                    owner.cell.add(name)
                return


def scopes(table: symtable.SymbolTable, parent: Scope | None) -> Iterator[Scope]:
    kind, name = table.get_type(), table.get_name().strip("<>")
    if kind == "annotation":
        return
    if parent is None:
        scope = Scope("module", "", None)
    elif kind.startswith("type parameter"):
        scope = Scope("generic", parent.path, parent)
    elif MARK in table.get_identifiers():
        scope = Scope("comprehension", parent.path + "/comprehension", parent)
    else:
        name = "generator" if ".0" in table.get_identifiers() else name
        scope = Scope("class" if kind == "class" else "function", f"{parent.path}/{name}", parent)
    *_, module = scope.outwards()
    for symbol in table.get_symbols():
        name = symbol.get_name()
        if name.startswith(".") or (name == "__type_params__" and parent and parent.kind == "generic"):
            continue
        if symbol.is_free():
            if scope.kind == "function":
                scope.capture(name)
        elif symbol.is_assigned() or symbol.is_imported() or symbol.is_parameter():
            (module if symbol.is_declared_global() else scope).local.add(name)
    if scope.kind != "generic":
        yield scope
    for child in table.get_children():
        yield from scopes(child, scope)


def dump(data: bytes) -> list[str]:
    lines: list[str] = []
    try:
        tree = ast.parse(data)
        symtable.symtable(data, "original", "exec")  # type: ignore[arg-type, unused-ignore]
    except (SyntaxError, ValueError):
        return ["refused"]
    table = symtable.symtable(ast.unparse(simplify(tree, lines)), "simplified", "exec")
    # A scope is complete only when those inside it have been read.
    for s in list(scopes(table, None)):
        local, free, cell = (" ".join(sorted(names)) for names in (s.local, s.free, s.cell))
        lines.append(f"{s.kind} {s.path}: local [{local}] free [{free}] cell [{cell}]")
    return lines


def main() -> None:
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(100_000)
    for path in sys.stdin.read().splitlines():
        sys.stdout.buffer.write("\n".join(dump(Path(path).read_bytes())).encode() + b"\n\n")


if __name__ == "__main__":
    main()
