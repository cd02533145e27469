#!/usr/bin/env python3
"""Measure unleak's noise and precision on a corpus of released packages. See docs/accuracy.md."""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

Json = dict[str, Any]
PROJECT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "unleak-corpus"
SEVERITIES = ("error", "warning", "note")
GROUPS = ("default", "top-up", "note")
DEFAULT_DRAWS, DRAWS_PER_RULE, NOTE_DRAWS = 100, 8, 50
UNCHECKED_FILE = "ULK000"


class Failure(Exception):
    """Something that the user can put right; shown without a traceback."""


@dataclass(frozen=True)
class Package:
    name: str
    specs: list[str]
    root: str
    files: int
    lines: int


@dataclass(frozen=True)
class Sources:
    """The files to check in one package, relative to `root`."""

    package: str
    root: Path
    lines: dict[str, int]


@dataclass(frozen=True, order=True)
class Finding:
    package: str
    path: str
    line: int
    column: int
    code: str
    severity: str
    message: str
    scope: str
    chain: tuple[str, ...]  # the origin, then each link's name
    links: tuple[str, ...]  # each link's PATH:LINE, or "" where only a model vouches for it

    @property
    def place(self) -> str:
        return f"{self.package}/{self.path}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Changes:
    added: list[Finding]
    removed: list[Finding]
    regraded: list[tuple[Finding, Finding]]


def run(command: Sequence[str | Path], cwd: Path, accept: tuple[int, ...] = (0,)) -> bytes:
    done = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode not in accept:
        raise Failure(f"{command[0]} exited with {done.returncode}:\n{done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def listed_packages() -> list[Package]:
    with (PROJECT / "testdata" / "realworld" / "corpus.toml").open("rb") as listing:
        return [Package(name, **fields) for name, fields in tomllib.load(listing).items()]


def read_sources(package: Package, prefix: Path) -> Sources:
    """List a package's files, and refuse a copy that would give other figures than the listed one."""
    if not prefix.is_dir():
        raise Failure(f"{prefix} is missing: run `install`, or name a copy with --corpus")
    root = prefix / package.root
    lines = {file.relative_to(root).as_posix(): file.read_bytes().count(b"\n") for file in sorted(root.rglob("*.py"))}
    if (len(lines), sum(lines.values())) != (package.files, package.lines):
        raise Failure(
            f"{root} has {len(lines):,} files and {sum(lines.values()):,} lines, but the corpus list says "
            f"{package.files:,} and {package.lines:,}: remove {prefix} and run `install`"
        )
    return Sources(package.name, root, lines)


def select(packages: list[Package], corpus: Path, only: list[str]) -> list[Sources]:
    """Return the files under any PACKAGE[/PATH] of `only`, or all of them."""
    wanted = [Path(part) for part in only or [package.name for package in packages]]
    unmatched, selected = set(wanted), []
    for package in packages:
        if not any(part.is_relative_to(package.name) for part in wanted):
            continue
        sources = read_sources(package, corpus / package.name)
        lines = {}
        for path, length in sources.lines.items():
            if matched := {part for part in wanted if Path(package.name, path).is_relative_to(part)}:
                unmatched -= matched
                lines[path] = length
        selected.append(replace(sources, lines=lines))
    if unmatched:
        names = ", ".join(package.name for package in packages)
        raise Failure(f"no file is under {min(unmatched)}: --only takes PACKAGE[/PATH], and the packages are {names}")
    return selected


def build(source: Path, binary: Path) -> Path:
    # -trimpath lets builds from different folders share Go's cache, and with it the slow C parser.
    run(["go", "build", "-trimpath", "-o", binary, "./cmd/unleak"], source)
    return binary


def build_revision(revision: str, scratch: Path) -> Path:
    archive, source = scratch / "base.tar", scratch / "base"
    source.mkdir()
    run(["git", "archive", "--output", archive, "--end-of-options", revision], PROJECT)
    run(["tar", "-xf", archive], source)
    return build(source, scratch / "unleak-base")


def parse_findings(package: str, report: bytes) -> list[Finding]:
    return [
        Finding(
            package=package,
            path=found["location"]["path"],
            line=found["location"]["start"]["line"],
            column=found["location"]["start"]["column"],
            code=found["code"],
            severity=found["severity"],
            message=found["message"],
            scope=found["scope"],
            chain=(found["origin"], *(link["name"] for link in found["chain"])),
            links=tuple(
                f"{at['path']}:{at['start']['line']}" if (at := link["location"]) else "" for link in found["chain"]
            ),
        )
        for found in json.loads(report)["findings"]
    ]


def check(binary: Path, selected: list[Sources]) -> list[Finding]:
    findings = []
    for sources in selected:
        # Naming each file keeps unleak's folder exclusions from skipping lines that are counted.
        command = [str(binary), "check", "--no-cache", "--strict", "--output-format", "json", *sources.lines]
        try:
            findings += parse_findings(sources.package, run(command, sources.root, accept=(0, 1)))
        except (ValueError, LookupError, TypeError) as error:
            raise Failure(f"{binary} did not print unleak's JSON for {sources.package}: {error!r}") from error
    return sorted(findings)


def table(rows: Iterable[Sequence[object]]) -> str:
    """Lay rows out as Markdown, ready for the docs. The first row is the heading."""
    heading, *body = ("| " + " | ".join(map(str, row)) + " |" for row in rows)
    return "\n".join([heading, "|---" * (heading.count("|") - 1) + "|", *body])


def noise_table(findings: list[Finding], lines: int) -> str:
    def row(name: str, counted: Iterable[Finding]) -> list[object]:
        errors, warnings, notes = map(Counter(f.severity for f in counted).__getitem__, SEVERITIES)
        rates = [f"{1000 * n / max(lines, 1):.3f}" for n in (errors + warnings, errors + warnings + notes)]
        return [name, errors, warnings, notes, *rates]

    return table([
        ["Rule", "Errors", "Warnings", "Notes", "Per 1,000 lines", "With `--strict`"],
        *(row(code, (f for f in findings if f.code == code)) for code in sorted({f.code for f in findings})),
        row("All", findings),
    ])


def compare(old: list[Finding], new: list[Finding]) -> Changes:
    """Pair the findings of two runs. One that only moved, or was only reworded, is no change."""
    # The closest matches go first, so that one of two like findings cannot take the other's partner.
    keys: list[Callable[[Finding], Hashable]] = [
        lambda f: (f.code, f.place, f.chain, f.severity),
        lambda f: (f.code, f.place, f.chain),
        lambda f: (f.code, f.package, f.path, f.scope, f.chain, f.severity),
        lambda f: (f.code, f.package, f.path, f.scope, f.chain),
        lambda f: (f.code, f.place, f.severity),
        lambda f: (f.code, f.place),
    ]
    regraded = []
    for key in keys:
        waiting: defaultdict[Hashable, deque[Finding]] = defaultdict(deque)
        for before in old:
            waiting[key(before)].append(before)
        unpaired = []
        for after in new:
            if not (partners := waiting[key(after)]):
                unpaired.append(after)
            elif (before := partners.popleft()).severity != after.severity:
                regraded.append((before, after))
        old, new = sorted(f for partners in waiting.values() for f in partners), unpaired
    return Changes(added=new, removed=old, regraded=sorted(regraded))


def describe(changes: Changes) -> str:
    entries = [
        *((f, "+", f.severity) for f in changes.added),
        *((f, "-", f.severity) for f in changes.removed),
        *((after, "~", f"{before.severity} -> {after.severity}") for before, after in changes.regraded),
    ]
    return "\n".join([
        *(f"{sign} {f.place}: {severity}[{f.code}] {f.message}" for f, sign, severity in sorted(entries)),
        f"{len(changes.added)} added, {len(changes.removed)} removed, {len(changes.regraded)} regraded",
    ])


def draw(findings: list[Finding], seed: int) -> list[Json]:
    """Draw the sample. Its rows hold names and places, and leave out all that quotes source."""
    # Unlike random.sample, a hash gives the same order on every version of Python.
    shuffled = sorted(
        (f for f in findings if f.code != UNCHECKED_FILE),
        key=lambda f: hashlib.sha256(f"{seed} {f.place} {f.code} {f.chain}".encode()).digest(),
    )
    shown = [f for f in shuffled if f.severity != "note"]
    drawn = Counter(f.code for f in shown[:DEFAULT_DRAWS])
    top_up = []
    for finding in shown[DEFAULT_DRAWS:]:
        if drawn[finding.code] < DRAWS_PER_RULE:
            drawn[finding.code] += 1
            top_up.append(finding)
    notes = [f for f in shuffled if f.severity == "note"][:NOTE_DRAWS]
    return [
        {
            "seed": seed, "group": group, "package": f.package, "path": f.path, "line": f.line, "column": f.column,
            "code": f.code, "severity": f.severity, "chain": " -> ".join(f.chain), "links": list(f.links),
            "verdict": "", "reason": "",
        }
        for group, members in zip(GROUPS, (shown[:DEFAULT_DRAWS], top_up, notes), strict=True)
        for f in sorted(members)
    ]


def read_labels(path: Path) -> list[Json]:
    """Read a sample, all of which must be labelled: leaving rows out would bias the figure."""
    rows = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line.decode("utf-8-sig"))
        except ValueError as error:
            raise Failure(f"{path}:{number}: not a line of UTF-8 JSON: {error}") from error
        if not isinstance(row, dict) or row.get("group") not in GROUPS or not isinstance(row.get("code"), str):
            raise Failure(f"{path}:{number}: a row needs the `group` and `code` that `sample` wrote")
        verdict = json.dumps(row.get("verdict"))
        if verdict not in ("true", "false", '"true"', '"false"'):
            raise Failure(f"{path}:{number}: `verdict` must be true or false, not {verdict}")
        rows.append({**row, "verdict": "true" in verdict})
    if not rows:
        raise Failure(f"{path} is empty")
    return rows


def precision_table(rows: list[Json]) -> str:
    def share(groups: set[str], code: str | None = None) -> str:
        verdicts = [row["verdict"] for row in rows if row["group"] in groups and code in (None, row["code"])]
        return f"{sum(verdicts)}/{len(verdicts)} ({sum(verdicts) / len(verdicts):.0%})" if verdicts else "-"

    codes = sorted({row["code"] for row in rows})
    return table([
        ["Rule", "True default findings", "Real notes"],
        *([code, share({"default", "top-up"}, code), share({"note"}, code)] for code in codes),
        # The top-up favours rare rules, so it would skew the overall figure.
        ["All, without the top-up", share({"default"}), share({"note"})],
    ])


def install(args: argparse.Namespace, scratch: Path) -> None:
    args.corpus.mkdir(parents=True, exist_ok=True)
    for package in listed_packages():
        prefix = args.corpus / package.name
        if not prefix.exists():
            # Staged beside its place, so that an interrupted install leaves no half of a package.
            with tempfile.TemporaryDirectory(dir=args.corpus) as staging:
                staged = Path(staging, package.name)
                options = ["--no-deps", "--platform", "linux-64", "--override-channels", "--channel", "conda-forge"]
                run(["micromamba", "create", "-yq", *options, "--prefix", staged, *package.specs], scratch)
                staged.rename(prefix)
        sources = read_sources(package, prefix)
        print(f"{sources.root}: {package.files:,} files, {package.lines:,} lines", flush=True)


def binary_under_test(args: argparse.Namespace, scratch: Path) -> Path:
    return args.unleak or build(PROJECT, scratch / "unleak")


def count(args: argparse.Namespace, scratch: Path) -> None:
    selected = select(listed_packages(), args.corpus, args.only)
    findings = check(binary_under_test(args, scratch), selected)
    lengths = [length for sources in selected for length in sources.lines.values()]
    print(f"{len(lengths):,} files, {sum(lengths):,} lines\n\n{noise_table(findings, sum(lengths))}")


def diff(args: argparse.Namespace, scratch: Path) -> None:
    selected = select(listed_packages(), args.corpus, args.only)
    old, new = args.old or build_revision(args.base, scratch), binary_under_test(args, scratch)
    print(describe(compare(check(old, selected), check(new, selected))))


def sample(args: argparse.Namespace, scratch: Path) -> None:
    if args.file.exists():
        raise Failure(f"{args.file} exists and may hold verdicts: remove it, or name another file")
    selected = select(listed_packages(), args.corpus, args.only)
    rows = draw(check(binary_under_test(args, scratch), selected), args.seed)
    args.file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    sizes = Counter(row["group"] for row in rows)
    print(f"{args.file}: " + ", ".join(f"{sizes[group]} {group}" for group in GROUPS))


def precision(args: argparse.Namespace, scratch: Path) -> None:
    print(precision_table(read_labels(args.file)))


def absolute(path: str) -> Path:
    return Path(path).expanduser().absolute()


def argument_parser() -> argparse.ArgumentParser:
    located = argparse.ArgumentParser(add_help=False)
    located.add_argument("--corpus", type=absolute, default=CACHE, metavar="DIR", help="default: %(default)s")
    checked = argparse.ArgumentParser(add_help=False, parents=[located])
    checked.add_argument("--unleak", type=absolute, metavar="BINARY", help="default: a build of the work tree")
    checked.add_argument("--only", action="append", default=[], metavar="PACKAGE[/PATH]", help="may be repeated")

    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)

    def add(
        action: Callable[[argparse.Namespace, Path], None], summary: str, *parents: argparse.ArgumentParser
    ) -> argparse.ArgumentParser:
        command = commands.add_parser(action.__name__, help=summary, description=summary, parents=parents)
        command.set_defaults(action=action)
        return command

    add(install, "install the corpus with micromamba, and verify the packages that are there", located)
    add(count, "count findings per 1,000 lines, by rule and severity", checked)
    base = add(diff, "show the findings that a change adds, removes or regrades", checked)
    baseline = base.add_mutually_exclusive_group()
    baseline.add_argument("--base", default="HEAD", metavar="REVISION", help="compare with this one (default: HEAD)")
    baseline.add_argument("--old", type=absolute, metavar="BINARY", help="compare with this binary instead")
    drawing = add(sample, "write a random sample of findings to label", checked)
    drawing.add_argument("--seed", type=int, required=True, help="use a new one for each sample")
    drawing.add_argument("file", type=Path, help="the JSON lines file to create")
    add(precision, "tally a labelled sample").add_argument("file", type=Path, help="a sample with its verdicts")
    return parser


def main() -> int:
    args = argument_parser().parse_args()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            args.action(args, Path(scratch))
    except (Failure, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
