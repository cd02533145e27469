#!/usr/bin/env python3
"""Measure what a keystroke costs `unleak server` on a copy of PyTorch. Needs Linux. See docs/editors.md."""

from __future__ import annotations

import argparse
import ast
import ctypes
import itertools
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import corpus
import speed
from corpus import Json

FILES, LARGEST, EDITS, EARLY = 20, 5, 1000, 10
# Typed a key at a time, so that many states do not parse. The first makes a cycle.
TYPED = "{name}.spare_{number} = lambda: {name}"
TYPED_AT_TOP = "spare_{number} = [len(dir())]"
SETTLE_SECONDS = 4


class Server:
    """A client that keeps the latest diagnostics."""

    def __init__(self, unleak: Path, tree: Path) -> None:
        self.process = subprocess.Popen(
            [unleak, "server", "--strict"], cwd=tree, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.published: dict[str, Json] = {}
        self.published_at: dict[str, float] = {}
        self.ids = itertools.count(1)
        self.ask("initialize", {"rootUri": tree.as_uri(), "capabilities": {}})

    def tell(self, method: str, params: Json, **more: int) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def ask(self, method: str, params: Json) -> None:
        assert self.process.stdout
        self.tell(method, params, id=next(self.ids))
        while header := self.process.stdout.readline():
            self.process.stdout.readline()
            message = json.loads(self.process.stdout.read(int(header.split()[1])))
            if "error" in message or message.get("method") == "window/showMessage":
                raise corpus.Failure(f"the server says {message}")
            if "id" in message:
                return
            if message["method"] == "textDocument/publishDiagnostics":
                uri = message["params"]["uri"]
                self.published[uri], self.published_at[uri] = message["params"], self.cpu()
        raise corpus.Failure("the server has ended")

    def finish(self, file: OpenFile) -> None:
        """A request is answered once every open file is checked."""
        self.ask("textDocument/hover", {"textDocument": {"uri": file.uri}, "position": {"line": 0, "character": 0}})
        if self.published[file.uri]["version"] != file.version:
            raise corpus.Failure(f"{file.path} has no diagnostics for its latest text")

    def cpu(self) -> float:
        clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(self.process.pid, ctypes.byref(clock))
        return time.clock_gettime(clock.value)

    def mebibytes(self, key: str) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{key}:")[1].split()[0]) / 1024

    def settled_mebibytes(self) -> float:
        time.sleep(SETTLE_SECONDS)
        return self.mebibytes("VmRSS")


@dataclass(frozen=True)
class Keystroke:
    """CPU seconds until the file has its diagnostics, and until every open file has."""

    own: float
    whole: float
    parses: bool


@dataclass
class OpenFile:
    path: Path
    lines: list[str]
    version: int = 1
    typed: list[Keystroke] = field(default_factory=list)

    @property
    def uri(self) -> str:
        return self.path.as_uri()

    def keystrokes(self, chance: random.Random) -> Iterator[tuple[int, int, str]]:
        """Type lines for ever, each above the last statement of a random function, or else of the module."""
        for number in itertools.count():
            module = ast.parse("".join(self.lines))
            functions = [
                f for f in ast.walk(module) if isinstance(f, ast.FunctionDef) and f.args.args and self.opens_line(f)
            ]
            if functions:
                function = chance.choice(functions)
                below, typed = function.body[-1], TYPED.format(name=function.args.args[0].arg, number=number)
            else:
                below, typed = module.body[-1], TYPED_AT_TOP.format(number=number)
            line = min(node.lineno for node in [below, *getattr(below, "decorator_list", [])]) - 1
            yield line, 0, " " * below.col_offset + "\n"
            for column, key in enumerate(typed, below.col_offset):
                yield line, column, key

    def opens_line(self, function: ast.FunctionDef) -> bool:
        last = function.body[-1]
        return self.lines[last.lineno - 1][: last.col_offset].isspace()

    def type(self, server: Server, line: int, column: int, text: str) -> None:
        old = self.lines[line]
        self.lines[line : line + 1] = [text, old] if "\n" in text else [old[:column] + text + old[column:]]
        self.version += 1
        at, before = {"line": line, "character": column}, server.cpu()
        server.tell(
            "textDocument/didChange",
            {
                "textDocument": {"uri": self.uri, "version": self.version},
                "contentChanges": [{"range": {"start": at, "end": at}, "text": text}],
            },
        )
        server.finish(self)
        parses = all(d["code"] != corpus.UNCHECKED_FILE for d in server.published[self.uri]["diagnostics"])
        self.typed.append(Keystroke(server.published_at[self.uri] - before, server.cpu() - before, parses))


def choose(tree: Path, chance: random.Random) -> list[OpenFile]:
    """The largest files, the base class of all models, and others in proportion to their size."""
    by_size = sorted(tree.rglob("*.py"), key=lambda path: (-path.stat().st_size, path))
    chosen = dict.fromkeys([*by_size[:LARGEST], tree.parent / speed.EDITED])
    sizes = [path.stat().st_size for path in by_size]
    while len(chosen) < FILES:
        chosen[chance.choices(by_size, sizes)[0]] = None
    return [OpenFile(path, [line + "\n" for line in path.read_text().split("\n")]) for path in chosen]


def differences(server: Server, unleak: Path, tree: Path, files: list[OpenFile]) -> tuple[int, set[tuple[Any, ...]]]:
    """Save the files, and return how many findings a check has in them, and those that only one side has."""
    shown = set()
    for file in files:
        for d in server.published[file.uri]["diagnostics"]:
            places = []
            for at in d["range"]["start"], d["range"]["end"]:
                left = file.lines[at["line"]].encode("utf-16-le")[: 2 * at["character"]].decode("utf-16-le")
                places.append((at["line"] + 1, len(left) + 1))
            shown.add((file.path, *places, d["code"], corpus.SEVERITIES[d["severity"] - 1], d["message"]))
    for file in files:
        file.path.write_text("".join(file.lines))
    command = [unleak, "check", "--no-cache", "--strict", "--output-format", "json", *(file.path for file in files)]
    checked = set()
    for f in json.loads(corpus.run([str(part) for part in command], tree, accept=(0, 1)))["findings"]:
        places = [(f["location"][end]["line"], f["location"][end]["column"]) for end in ("start", "end")]
        checked.add((tree / f["location"]["path"], *places, f["code"], f["severity"], f["message"]))
    return len(checked), shown ^ checked


def measure(server: Server, unleak: Path, ruff: str, tree: Path, seed: int) -> int:
    def ruff_seconds() -> float:
        return speed.measure([ruff, *speed.RUFF], tree).cpu

    chance, ruff_runs = random.Random(seed), [ruff_seconds()]
    files = choose(tree, chance)
    for file in files:
        item = {"uri": file.uri, "languageId": "python", "version": file.version, "text": "".join(file.lines)}
        server.tell("textDocument/didOpen", {"textDocument": item})
        server.finish(file)
    typists = [(file, file.keystrokes(chance)) for file in files]
    early = 0.0
    for count, (file, keys) in enumerate(itertools.islice(itertools.cycle(typists), EDITS), 1):
        file.type(server, *next(keys))
        if count == EARLY:
            early = server.settled_mebibytes()
        if count % (EDITS // 4) == 0:
            ruff_runs.append(ruff_seconds())
    late, peak = server.settled_mebibytes(), server.mebibytes("VmHWM")
    # `unleak check` refuses a half-typed line.
    for file, keys in typists:
        while not file.typed[-1].parses:
            file.type(server, *next(keys))
    found, differing = differences(server, unleak, tree, files)

    base = statistics.median(ruff_runs)

    def ratios(costs: list[float]) -> list[str]:
        return [f"{statistics.median(costs) / base:.3f}", f"{max(costs) / base:.3f}"]

    typed = [key for file in files for key in file.typed]
    rows = [
        ["Times ruff", "Median", "Slowest"],
        *([str(file.path.relative_to(tree)), *ratios([key.whole for key in file.typed])] for file in files),
        ["A key, to the diagnostics of its file", *ratios([key.own for key in typed])],
        ["A key, to those of all open files", *ratios([key.whole for key in typed])],
        ["The same, for the keys after which the file parses", *ratios([key.whole for key in typed if key.parses])],
    ]
    print(corpus.table(rows), end="\n\n")
    figures = {
        "ruff, CPU seconds": base,
        f"Memory after {EARLY} edits, MiB": early,
        f"Memory after {EDITS:,} edits, MiB": late,
        "Peak memory, MiB": peak,
        "Findings of `unleak check`": found,
        "Findings that differ": len(differing),
    }
    print(corpus.table([("Measure", "Figure"), *((key, f"{value:.3g}") for key, value in figures.items())]))
    for difference in sorted(differing):
        print(*difference, file=sys.stderr)
    return 1 if differing else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=corpus.absolute, default=corpus.CACHE, metavar="DIR")
    parser.add_argument("--unleak", type=corpus.absolute, help="default: build the work tree")
    parser.add_argument("--ruff", default="ruff")
    parser.add_argument("--seed", type=int, default=1, help="chooses the files and the places to type")
    args = parser.parse_args()
    try:
        selected = corpus.select(corpus.listed_packages(), args.corpus, ["pytorch"])
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name).resolve()
            unleak = args.unleak or corpus.build(corpus.PROJECT, scratch / "unleak")
            tree = speed.lay_out(selected, scratch / "corpus") / "pytorch"
            server = Server(unleak, tree)
            with server.process:
                return measure(server, unleak, args.ruff, tree, args.seed)
    except (corpus.Failure, OSError) as error:
        print(f"keystrokes.py: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
