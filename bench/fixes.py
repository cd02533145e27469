#!/usr/bin/env python3
"""Fix copies of real code, and show what the fixes break. See docs/fixes.md.

Exits with 1 if a check that passes on the original fails on a fixed copy.
"""

from __future__ import annotations

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

LEVELS = {"safe": [], "unsafe": ["--unsafe-fixes"]}
# The tests are the yardstick, so they are not fixed.
STDLIB_TESTS = frozenset({"test", "tests", "idle_test"})
# Each linter's options, and how to find the file and the code in what it prints.
RUFF = ["--no-cache", "--output-format", "concise"]
LINTERS = {
    "ruff format --check": (RUFF, r"^(\S+?):\d+:\d+: ([\w-]+)"),
    "ruff check": (RUFF, r"^(\S+?):\d+:\d+: ([\w-]+)"),
    "mypy --strict": (["--ignore-missing-imports", "--follow-imports", "silent"], r"^(\S+?):\d+: error: .*\[(.*)\]$"),
}
# Each check's name, with why it failed, or "" if it passed.
Outcomes = dict[str, str]

# Prints a line for each module. One process serves them all, since large packages load slowly.
IMPORT = """
import importlib, sys
root, *names = sys.argv[1:]
for name in names:
    try:
        file = importlib.import_module(name).__file__
        cause = "" if file.startswith(root) else "imported from " + file
    except BaseException as error:
        cause = repr(error)
    print("\\nimported", name, cause.replace("\\n", " "), flush=True)
"""


class Bench:
    def __init__(self, args: argparse.Namespace, scratch: Path) -> None:
        self.unleak: str = args.unleak
        self.python: str = args.python
        self.timeout: int = args.timeout
        self.strict = ["--strict"] if args.strict else []
        self.scratch = scratch
        self.broken = 0

    def run(self, command: Sequence[str | Path], **variables: str) -> str:
        """Return what a command prints before it ends or its time is up."""
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=os.environ | variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            try:
                process.wait(self.timeout)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            log.seek(0)
            return log.read().decode(errors="replace")

    def copy(self, source: Path, variant: str, inner: Path) -> Path:
        target = self.scratch / variant / inner
        shutil.copytree(source, target, copy_function=copy_file, ignore=left_out)
        return target

    def fix(self, original: Path, copy: Path, level: str, spared: frozenset[str] = frozenset()) -> list[Path]:
        """Fix a copy twice, and return the files that changed, relative to it."""
        files = sorted(path.relative_to(copy) for path in copy.rglob("*.py"))
        command: list[str | Path] = [self.unleak, "check", "--no-cache", *self.strict, *LEVELS[level]]
        command += [copy / file for file in files if spared.isdisjoint(file.parts)]
        first = subprocess.run([*command, "--fix"], capture_output=True, text=True, check=False)
        second = subprocess.run([*command, "--diff"], capture_output=True, check=False)
        print(f"{original.name}, {level}:", " ".join(first.stderr.splitlines()), flush=True)
        self.broken += first.returncode not in (0, 1)
        if second.stdout:
            self.broken += 1
            print("  BROKEN: a second run would fix more")
        changed = [file for file in files if (copy / file).read_bytes() != (original / file).read_bytes()]
        self.compare("changed files compile", self.compiles(original, changed), self.compiles(copy, changed))
        return changed

    def compiles(self, root: Path, files: list[Path]) -> Outcomes:
        code = "import sys; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')"
        return {str(file): self.run([self.python, "-ISWignore", "-c", code, root / file]) for file in files}

    def imports(self, root: Path, names: list[str], **variables: str) -> Outcomes:
        printed = self.run([self.python, "-c", IMPORT, root, *names], **variables)
        return dict.fromkeys(names, "crashed or timed out") | dict(re.findall(r"(?m)^imported (\S+) (.*)$", printed))

    def compare(self, what: str, before: Outcomes, after: Outcomes) -> None:
        passed = [name for name, cause in before.items() if not cause]
        broken = [name for name in passed if after.get(name) != ""]
        print(f"  {len(passed) - len(broken)} of {len(passed)} {what}", flush=True)
        if others := [name for name, cause in before.items() if cause]:
            print(f"  not counted, as {len(others)} did not before either:", ", ".join(others[:12]))
        for name in broken:
            print(f"  BROKEN {name}: {after.get(name, 'did not run').strip()[-600:]}")
        self.broken += len(broken)

    def packages(self, folders: list[Path]) -> None:
        originals = [self.copy(folder, "before", Path(folder.name)) for folder in folders]
        for level in LEVELS:
            names = []
            for original, copy in [(o, self.copy(o, level, Path(o.name))) for o in originals]:
                changed = self.fix(original, copy, level)
                names += [copy.name, *(module_name(copy.name / file) for file in changed)]
            before, after = (
                self.imports(root, names, PYTHONPATH=os.pathsep.join([str(root), os.environ.get("PYTHONPATH", "")]))
                for root in (self.scratch / "before", self.scratch / level)
            )
            print(f"all packages, {level}:")
            self.compare("packages and changed modules import", before, after)

    def lint(self, folders: list[Path]) -> None:
        """Format the packages, make every fix, and see which files a linter then has more to say about."""
        for folder in folders:
            original = self.copy(folder, "before", Path(folder.name))
            (original.parent / "ruff.toml").write_text("")
            self.run(["ruff", "format", "--no-cache", original])
            copy = self.copy(original, "unsafe", Path(folder.name))
            (copy.parent / "ruff.toml").write_text("")
            changed = [folder.name / file for file in self.fix(original, copy, "unsafe")]
            added = [path.relative_to(copy.parent) for path in copy.rglob("_weak_callback.py")]
            for tool in LINTERS:
                before = complaints(tool, original.parent, changed)
                new = complaints(tool, copy.parent, changed + added) - before
                after = {name: " ".join(code for at, code in new if at == name) for name in map(str, changed + added)}
                self.compare(f"changed files have nothing new from {tool}", dict.fromkeys(after, ""), after)

    def stdlib(self, added: list[str], skipped: list[str]) -> None:
        library = Path(self.run([self.python, "-c", "import os; print(os.__file__, end='')"]).strip()).parent
        inner = Path(library.parent.name, library.name)
        original = self.copy(library, "before", inner)
        wanted: dict[str, set[str]] = {"before": set()}
        for level in LEVELS:
            copy = self.copy(original, level, inner)
            names = [module_name(file) for file in self.fix(original, copy, level, STDLIB_TESTS)]
            before, after = (self.imports(r, names, PYTHONHOME=str(r.parent.parent)) for r in (original, copy))
            self.compare("changed modules import", before, after)
            suites = {name: suites_of(name, original / "test") for name in names}
            print("  no suite is named after:", " ".join(name for name in names if not suites[name]) or "none")
            wanted[level] = set(added).union(*suites.values()).difference(skipped)
            wanted["before"] |= wanted[level]

        runs = sorted((suite, variant) for variant in wanted for suite in wanted[variant])
        # More at once than there are cores, since the slow suites mostly sleep.
        with ThreadPoolExecutor(10) as pool:
            results = dict(zip(runs, pool.map(lambda run: self.test(*run), runs), strict=True))
        for level in LEVELS:
            ran = sorted(suite for suite in wanted[level] if results[suite, "before"])
            print(f"CPython's tests, {level}:")
            print("  no result before for:", " ".join(sorted(wanted[level].difference(ran))) or "none")
            before, after = (
                {name: cause for suite in ran for name, cause in results[suite, variant].items()}
                for variant in ("before", level)
            )
            self.compare(f"tests in {len(ran)} suites pass", before, after)

    def test(self, suite: str, variant: str) -> Outcomes:
        """Run one of CPython's suites on a copy of the library, with no network or other optional resource."""
        home = self.scratch / variant
        # Not --junit-xml, under which test_socket crashes.
        printed = self.run([self.python, "-u", "-m", "test", "-v", suite], PYTHONHOME=str(home))
        (home / f"{suite}.log").write_text(printed)
        if "\nTotal duration: " not in printed:
            return {}
        outcomes: Outcomes = {}
        _, *parts = re.split(r"(?m)^(\w+ \([\w.]+\))(?= \.\.\. |$)", printed)
        for test, text in zip(parts[::2], parts[1::2], strict=True):
            # A name can repeat, and then passes only if it does each time.
            name = f"{suite}: {test}"
            passed = re.search(r"(?m)(^|\.\.\. )ok$", text)
            outcomes[name] = outcomes.get(name, "") + ("" if passed else f"see {suite}.log under --keep")
        return outcomes


def complaints(tool: str, root: Path, files: list[Path]) -> Counter[tuple[str, str]]:
    """Count what a linter says about the files, by file and code."""
    options, pattern = LINTERS[tool]
    if not files:
        return Counter()
    done = subprocess.run([*tool.split(), *options, *files], cwd=root, capture_output=True, text=True, check=False)
    if done.returncode > 1:
        raise SystemExit(f"{tool} failed in {root}: {done.stderr or done.stdout}")
    return Counter(re.findall(pattern, done.stdout, re.MULTILINE))


def left_out(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if name == "__pycache__" or not Path(folder, name).exists()]


def copy_file(source: str, target: str) -> None:
    """Link a shared library, which may be huge, and copy anything else."""
    if ".so" in Path(source).suffixes:
        Path(target).symlink_to(Path(source).resolve())
    else:
        shutil.copy2(source, target)


def module_name(file: Path) -> str:
    return ".".join(file.with_suffix("").parts).removesuffix(".__init__")


def suites_of(module: str, tests: Path) -> list[str]:
    """Return the suites that are named after the module or, failing that, the nearest package around it."""
    parts = [part.strip("_").lower() for part in module.split(".")]
    names = sorted(path.stem for path in tests.glob("test_*") if path.suffix in ("", ".py"))
    for end in range(len(parts), 0, -1):
        stem = "test_" + "_".join(parts[:end])
        if found := [name for name in names if name.replace("_", "") == stem.replace("_", "")]:
            return found
        if found := [name for name in names if name.startswith(stem + "_")]:
            return found
    return []


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "packages",
        nargs="*",
        type=Path,
        help="folders of packages to fix and import; with none, --python's standard library is fixed and tested",
    )
    parser.add_argument("--unleak", default="unleak", help="the program to measure")
    parser.add_argument("--python", default=sys.executable, help="a Python with the packages' dependencies")
    parser.add_argument("--strict", action="store_true", help="fix notes too")
    parser.add_argument("--lint", action="store_true", help="run ruff and mypy on the packages, and import nothing")
    parser.add_argument("--timeout", type=int, default=600, help="seconds for each suite or round of imports")
    parser.add_argument("--suite", nargs="+", default=[], help="CPython suites to add to those named after a module")
    parser.add_argument("--skip", nargs="+", default=[], help="CPython suites to leave out")
    parser.add_argument("--keep", type=Path, help="a new folder to leave the copies and logs in")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args, (args.keep or Path(scratch)).resolve())
        try:
            if args.lint:
                bench.lint([folder.resolve() for folder in args.packages])
            elif args.packages:
                bench.packages([folder.resolve() for folder in args.packages])
            else:
                bench.stdlib(args.suite, args.skip)
        except OSError as error:
            parser.error(str(error))
    return 1 if bench.broken else 0


if __name__ == "__main__":
    sys.exit(main())
