#!/usr/bin/env python3
"""Measure unleak's CPU time and memory on a copy of the corpus, as ratios. See docs/performance.md."""

from __future__ import annotations

import argparse
import ast
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import corpus

EDITED = "pytorch/torch/nn/modules/module.py"
EDITED_METHOD = "_apply"
RUFF = ["check", "--isolated", "--no-cache", "--select", "B019", "--exclude", "", "."]
PYLINT = ["--disable=all", "--enable=W1518", "--persistent=n", "pytorch_lightning", "lightning_fabric"]


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    mebibytes: float


def measure(command: Sequence[str | Path], cwd: Path, cores: int | None = None) -> Cost:
    """Run a linter that may exit with its code for findings."""

    def pin() -> None:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])

    started = time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=errors, preexec_fn=pin)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1, 4):  # 4 is pylint's
            errors.seek(0)
            raise corpus.Failure(f"{command[0]} exited with {process.returncode}:\n{errors.read().decode()}")
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024)


def lay_out(selected: list[corpus.Sources], folder: Path) -> Path:
    """Make each package a project of its own, with nothing excluded."""
    for sources in selected:
        for path in sources.lines:
            target = folder / sources.package / path
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(sources.root / path, target)
        (folder / sources.package / "pyproject.toml").write_text("[tool.unleak]\nexclude = []\n")
    return folder


def add_local(path: Path) -> None:
    """Give a method of the file one more local variable, before its last statement."""
    source = path.read_text()
    classes = (node for node in ast.parse(source).body if isinstance(node, ast.ClassDef))
    method = next(f for c in classes for f in c.body if isinstance(f, ast.FunctionDef) and f.name == EDITED_METHOD)
    lines, last = source.splitlines(keepends=True), method.body[-1]
    lines.insert(last.lineno - 1, f"{' ' * last.col_offset}spare_{len(lines)} = [self]\n")
    path.write_text("".join(lines))


def one_round(unleak: Path, ruff: str, tree: Path) -> dict[str, float]:
    check: list[str | Path] = [unleak, "check", "--strict"]
    torch = tree / "pytorch"
    base, base_on_torch = measure([ruff, *RUFF], tree), measure([ruff, *RUFF], torch)
    cold = measure([*check, "--no-cache"], tree, cores=2)
    alone = measure([*check, "--no-cache"], tree, cores=1)
    for folder in tree.glob("**/.unleak_cache"):
        shutil.rmtree(folder)
    first = measure(check, tree, cores=2)
    warm = measure(check, tree)
    with (tree / EDITED).open("a") as source:
        source.write("# edited\n")
    edited = measure([*check, EDITED], tree)
    add_local(tree / EDITED)
    again = measure([*check, torch.name], tree)
    return {
        "ruff, CPU seconds": base.cpu,
        "Cold, times ruff": cold.cpu / base.cpu,
        "Cold and writing the cache, times ruff": first.cpu / base.cpu,
        "Nothing changed, times ruff": warm.cpu / base.cpu,
        "One file edited and checked, times ruff": edited.cpu / base.cpu,
        "All of torch after a local is added, times ruff on torch": again.cpu / base_on_torch.cpu,
        "Two cores against one, times faster": alone.wall / cold.wall,
        "Peak memory, MiB": cold.mebibytes,
        "Peak memory when writing the cache, MiB": first.mebibytes,
    }


def scaling(unleak: Path, tree: Path, scratch: Path) -> dict[str, float]:
    for copy in range(10):
        shutil.copytree(tree, scratch / "ten" / str(copy), copy_function=os.link, ignore=shutil.ignore_patterns(".*"))
    one, ten = (measure([unleak, "check", "--strict", "--no-cache"], folder) for folder in (tree, scratch / "ten"))
    return {"Ten times the files, times the CPU": ten.cpu / one.cpu, "Ten times the files, MiB": ten.mebibytes}


def against_pylint(unleak: Path, pylint: str, tree: Path) -> dict[str, float]:
    folder = tree / "pytorch-lightning"
    theirs, ours = measure([pylint, *PYLINT], folder), measure([unleak, "check", "--strict", "--no-cache"], folder)
    return {"Cold on Lightning, times pylint": ours.cpu / theirs.cpu}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=corpus.absolute, default=corpus.CACHE, metavar="DIR")
    parser.add_argument("--unleak", type=corpus.absolute, help="default: build the work tree")
    parser.add_argument("--ruff", default="ruff")
    parser.add_argument("--pylint", help="also compare with this pylint")
    parser.add_argument("--rounds", type=int, default=3, help="each figure is the median of these")
    parser.add_argument("--ten-times", action="store_true", help="also check ten copies at once")
    args = parser.parse_args()
    try:
        selected = corpus.select(corpus.listed_packages(), args.corpus, [])
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            unleak = args.unleak or corpus.build(corpus.PROJECT, scratch / "unleak")
            tree = lay_out(selected, scratch / "corpus")
            rounds = [one_round(unleak, args.ruff, tree) for _ in range(max(1, args.rounds))]
            figures = {key: statistics.median(figures[key] for figures in rounds) for key in rounds[0]}
            if args.pylint:
                figures |= against_pylint(unleak, args.pylint, tree)
            if args.ten_times:
                figures |= scaling(unleak, tree, scratch)
    except (corpus.Failure, OSError) as error:
        print(f"speed.py: {error}", file=sys.stderr)
        return 2
    print(corpus.table([("Measure", "Figure"), *((key, f"{value:.3g}") for key, value in figures.items())]))
    return 0


if __name__ == "__main__":
    sys.exit(main())
