"""Print CPython's ast in the shape of the parser's tree, for its tests to compare.

Standard input names one file a line. Each gives one node a line, or the line
"refused", and then an empty line. Places are line:column, the column in bytes.
The ast has no place for some of our nodes, so those come from CPython's tokens.
"""

from __future__ import annotations

import ast
import bisect
import importlib.util
import io
import re
import sys
import tokenize
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Place = tuple[int, int]
Span = tuple[Place, Place]

OPERATORS = {
    "Add": "+", "Sub": "-", "Mult": "*", "MatMult": "@", "Div": "/", "FloorDiv": "//",
    "Mod": "%", "Pow": "**", "LShift": "<<", "RShift": ">>", "BitOr": "|", "BitXor": "^",
    "BitAnd": "&", "And": "and", "Or": "or", "Invert": "~", "Not": "not", "UAdd": "+",
    "USub": "-", "Eq": "==", "NotEq": "!=", "Lt": "<", "LtE": "<=", "Gt": ">", "GtE": ">=",
    "Is": "is", "IsNot": "is not", "In": "in", "NotIn": "not in",
}  # fmt: skip

RENAMED = {
    "Expr": "ExprStmt", "GeneratorExp": "Generator", "TryStar": "Try",
    "JoinedStr": "String", "TemplateStr": "String",
}  # fmt: skip

# The kinds whose children are these fields as they stand.
FIELDS = {
    "Return": "value", "Delete": "targets", "Assign": "targets value",
    "AugAssign": "target value", "AnnAssign": "target annotation value",
    "TypeAlias": "name value", "Raise": "exc cause", "Assert": "test msg",
    "ExprStmt": "value", "Pass": "", "Break": "", "Continue": "", "Name": "",
    "Attribute": "value", "Subscript": "value slice", "Slice": "lower upper step",
    "Starred": "value", "IfExp": "test body orelse", "NamedExpr": "target value",
    "BinOp": "left right", "UnaryOp": "operand", "Compare": "left comparators",
    "Await": "value", "Yield": "value", "YieldFrom": "value",
    "Tuple": "elts", "List": "elts", "Set": "elts",
}  # fmt: skip

ONE_LITERAL = re.compile(r"""[a-zA-Z]*(\"\"\"|'''|"(?!"")|'(?!''))((?:(?!\1)[^\\]|\\.)*)\1""", re.DOTALL)
BLANK = {tokenize.COMMENT, tokenize.NL, tokenize.INDENT, tokenize.DEDENT}


@dataclass
class Node:
    kind: str
    span: Span | None = None
    kids: list[Node | None] = field(default_factory=list)
    text: str = ""
    flags: str = ""


def span_of(node: Any) -> Span:
    return (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)


class Converter:
    def __init__(self, source: str) -> None:
        self.lines = source.encode().split(b"\n")
        self.words: list[str] = []
        self.starts: list[Place] = []
        self.ends: list[Place] = []
        self.not_groups: set[Place] = set()  # the ends of a call's parentheses and the like
        lines = [*source.split("\n"), ""]

        def place(row: int, column: int) -> Place:
            line = lines[row - 1]
            return row, column if line.isascii() else len(line[:column].encode())

        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type not in BLANK and not tokenize.tok_name[token.type].endswith("_MIDDLE"):
                self.words.append(token.string)
                self.starts.append(place(*token.start))
                self.ends.append(place(*token.end))

    def tokens(self, span: Span) -> tuple[int, int]:
        """Return the first and last token of a span."""
        return bisect.bisect_left(self.starts, span[0]), bisect.bisect_left(self.ends, span[1])

    def outer(self, span: Span) -> tuple[int, int]:
        """Do the same, taking in the parentheses around it."""
        first, last = self.tokens(span)
        while (
            self.words[first - 1] == "(" and self.words[last + 1] == ")" and self.ends[last + 1] not in self.not_groups
        ):
            first, last = first - 1, last + 1
        return first, last

    def cover(self, left: Any, right: Any, before: int = 0) -> Span:
        first, last = self.outer(span_of(left))[0], self.outer(span_of(right))[1]
        return self.starts[first - before], self.ends[last]

    def header_parentheses(self, node: Any) -> None:
        """Note that parentheses between node and a colon belong to the statement."""
        last = self.outer(span_of(node))[1]
        if last != self.tokens(span_of(node))[1] and self.words[last + 1] == ":":
            self.not_groups.add(self.ends[last])

    def segment(self, span: Span) -> str:
        (top, left), (bottom, right) = span
        lines = [*self.lines[top - 1 : bottom - 1], self.lines[bottom - 1][:right]]
        return b"\n".join(lines)[left:].decode()

    def name(self, text: str, token: int) -> Node:
        return Node("Name", (self.starts[token], self.ends[token]), text=text)

    def grouped(self, node: Node) -> Node:
        if node.span and self.outer(node.span) != self.tokens(node.span):
            node.flags += " Parenthesized"
        return node

    def all(self, nodes: list[Any]) -> list[Node | None]:
        return [self.convert(node) for node in nodes]

    def block(self, statements: list[Any]) -> Node | None:
        return Node("Block", kids=self.all(statements)) if statements else None

    def convert(self, node: Any) -> Node | None:
        if node is None:
            return None
        kind = type(node).__name__
        out = Node(RENAMED.get(kind, kind.removeprefix("Async")), span_of(node))
        if kind.startswith("Async"):
            out.flags = " Async"
        if out.kind in FIELDS:
            for name in FIELDS[out.kind].split():
                value = getattr(node, name)
                out.kids += self.all(value if isinstance(value, list) else [value])
            if operator := getattr(node, "ops", [getattr(node, "op", None)])[0]:
                out.text = OPERATORS[type(operator).__name__]
            else:
                out.text = getattr(node, "id", getattr(node, "attr", ""))
        elif isinstance(node, ast.expr):
            self.expression(node, out)
        else:
            self.statement(node, out)
        if isinstance(node, ast.expr):
            self.grouped(out)
        if out.kind == "String" and not isinstance(node, ast.Constant):
            out.flags += " Formatted"
        return out

    def statement(self, node: Any, out: Node) -> None:
        first, last = self.tokens(span_of(node))
        if out.kind in ("FunctionDef", "ClassDef"):
            if out.kind == "ClassDef" and node.bases:
                self.header_parentheses(node.bases[0])
            out.text = node.name
            out.kids = [
                Node("Seq", kids=self.all(node.decorator_list)),
                self.parameters(node.args)
                if out.kind == "FunctionDef"
                else Node("Seq", kids=self.arguments(node.bases, node.keywords)),
                self.convert(getattr(node, "returns", None)),
                self.block(node.body),
                self.name(node.name, first + (2 if out.flags else 1)),
            ]
        elif out.kind in ("For", "While", "If"):
            head = [node.target, node.iter] if out.kind == "For" else [node.test]
            out.kids = [*self.all(head), self.block(node.body), self.block(node.orelse)]
        elif out.kind == "With":
            out.kids = [Node("Seq", kids=list(self.items(node.items))), self.block(node.body)]
        elif out.kind == "Try":
            handlers = Node("Seq", kids=[self.handler(handler) for handler in node.handlers])
            out.kids = [self.block(node.body), handlers]
            out.kids += [self.block(node.orelse), self.block(node.finalbody)]
        elif out.kind == "Match":
            out.kids = [self.convert(node.subject), *map(self.case, node.cases)]
        elif out.kind in ("Import", "ImportFrom"):
            out.text = "." * getattr(node, "level", 0) + (getattr(node, "module", "") or "")
            for alias in node.names:
                last = self.tokens(span_of(alias))[1]
                name = self.name(alias.asname, last) if alias.asname else None
                out.kids.append(Node("Alias", span_of(alias), [name], alias.name))
        else:
            out.kids = [self.name(name, first + 1 + 2 * i) for i, name in enumerate(node.names)]

    def items(self, items: list[Any]) -> Iterator[Node]:
        for item in items:
            value, target = item.context_expr, item.optional_vars
            needs_parentheses = isinstance(value, (ast.NamedExpr, ast.Yield, ast.YieldFrom))
            if len(items) == 1 and not target:
                layers = self.tokens(span_of(value))[0] - self.outer(span_of(value))[0]
                if layers > 1 or not needs_parentheses:
                    self.header_parentheses(value)
            yield Node("WithItem", self.cover(value, target or value), self.all([value, target]))

    def handler(self, node: Any) -> Node:
        name = self.name(node.name, self.outer(span_of(node.type))[1] + 2) if node.name else None
        return Node("Handler", span_of(node), [self.convert(node.type), name, self.block(node.body)])

    def case(self, node: Any) -> Node:
        binds, reads = Node("Seq"), Node("Seq")
        self.pattern(node.pattern, binds.kids, reads.kids)
        for seq in binds, reads:
            seq.kids.sort(key=lambda kid: (kid and kid.span) or ())
        start = self.starts[self.outer(span_of(node.pattern))[0] - 1]
        last = self.tokens(span_of(node.body[-1]))[1]
        end = self.ends[last + (self.words[last + 1] == ";")]
        kids = [binds, reads, self.convert(node.guard), self.block(node.body)]
        return Node("Case", (start, end), kids)

    def pattern(self, node: Any, binds: list[Node | None], reads: list[Node | None]) -> None:
        kind, last = type(node).__name__, self.tokens(span_of(node))[1]
        if kind == "MatchClass":
            self.not_groups.add(span_of(node)[1])
        if kind == "MatchSingleton":
            reads.append(self.grouped(Node(repr(node.value), span_of(node))))
        if getattr(node, "name", None):
            binds.append(self.grouped(self.name(node.name, last)))
        if getattr(node, "rest", None):
            binds.append(self.name(node.rest, last - 1 - (self.words[last - 1] == ",")))
        for kid in ast.iter_child_nodes(node):
            if isinstance(kid, ast.expr):
                reads.append(self.convert(kid))
            else:
                self.pattern(kid, binds, reads)

    def parameters(self, args: ast.arguments) -> Node:
        positional = [(arg, " PositionalOnly") for arg in args.posonlyargs]
        positional += [(arg, "") for arg in args.args]
        defaults = [None] * (len(positional) - len(args.defaults)) + args.defaults
        rows: list[tuple[ast.arg | None, str, ast.expr | None]] = [
            *((arg, flags, defaults[i]) for i, (arg, flags) in enumerate(positional)),
            (args.vararg, " VarArgs", None),
            *((arg, " KeywordOnly", args.kw_defaults[i]) for i, arg in enumerate(args.kwonlyargs)),
            (args.kwarg, " VarKeywords", None),
        ]
        seq = Node("Seq")
        for arg, flags, default in rows:
            if arg:
                kids = self.all([arg.annotation, default])
                seq.kids.append(Node("Param", span_of(arg), kids, arg.arg, flags))
        return seq

    def arguments(self, args: list[Any], keywords: list[Any]) -> list[Node | None]:
        kids = self.all(args)
        for keyword in keywords:
            kind = "Keyword" if keyword.arg else "DoubleStarred"
            kids.append(Node(kind, span_of(keyword), self.all([keyword.value]), keyword.arg or ""))
        return sorted(kids, key=lambda kid: (kid and kid.span) or ())

    def expression(self, node: Any, out: Node) -> None:
        if out.kind == "Call":
            self.not_groups.add(span_of(node)[1])
            out.kids = [self.convert(node.func), *self.arguments(node.args, node.keywords)]
        elif out.kind == "Constant" and isinstance(node.value, (bool, type(None), type(...))):
            out.kind = repr(node.value)
        elif out.kind == "Constant" and not isinstance(node.value, (str, bytes)):
            out.kind, out.text = "Number", self.segment(span_of(node))
        elif out.kind in ("Constant", "String"):
            out.kind, out.kids = "String", self.all(list(interpolated(node)))
            if not out.kids and (match := ONE_LITERAL.fullmatch(self.segment(span_of(node)))):
                out.text = match[2]
        elif out.kind == "Lambda":
            out.kids = [None, self.parameters(node.args), None, self.convert(node.body)]
        elif out.kind == "BoolOp":
            out.text, left = OPERATORS[type(node.op).__name__], self.convert(node.values[0])
            for value in node.values[1:-1]:
                span = self.cover(node.values[0], value)
                left = Node("BoolOp", span, [left, self.convert(value)], out.text)
            out.kids = [left, self.convert(node.values[-1])]
        elif out.kind == "Dict":
            out.kids = [self.pair(key, node.values[i]) for i, key in enumerate(node.keys)]
        else:
            if out.kind != "DictComp":
                out.kids = [self.convert(node.elt)]
            elif node.value:
                out.kids = [self.pair(node.key, node.value)]
            else:
                out.kids = [self.pair(None, node.key)]
            for clause in node.generators:
                parts = [clause.target, clause.iter, *clause.ifs]
                span = self.cover(parts[0], parts[-1], before=1 + clause.is_async)
                out.kids.append(Node("Clause", span, self.all(parts), "", " Async" * clause.is_async))

    def pair(self, key: Any, value: Any) -> Node:
        if key is None:
            return Node("DoubleStarred", self.cover(value, value, before=1), self.all([value]))
        return Node("Pair", self.cover(key, value), self.all([key, value]))


def interpolated(node: Any) -> Iterator[ast.expr]:
    for part in getattr(node, "values", []):
        if not isinstance(part, ast.Constant):
            yield part.value
            yield from interpolated(part.format_spec)


def render(node: Node | None, indent: str = "") -> Iterator[str]:
    if node is None:
        yield indent + "-"
        return
    line = indent + node.kind + node.flags
    if node.span:
        (top, left), (bottom, right) = node.span
        line += f" {top}:{left}-{bottom}:{right}"
    yield line + (" " + node.text.replace("\n", "\\n") if node.text else "")
    for kid in node.kids:
        yield from render(kid, indent + " ")


def dump(data: bytes) -> str:
    try:
        tree = ast.parse(data)
        source = importlib.util.decode_source(re.sub(rb"\r\n?", b"\n", data))
    except (SyntaxError, ValueError):
        return "refused"
    return "\n".join(render(Node("Block", kids=Converter(source).all(tree.body))))


def main() -> None:
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(100_000)
    for path in sys.stdin.read().splitlines():
        sys.stdout.buffer.write(dump(Path(path).read_bytes()).encode() + b"\n\n")


if __name__ == "__main__":
    main()
