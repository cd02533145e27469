#!/usr/bin/env python3
"""Draw a seeded sample of the default findings about growth in real applications. See docs/accuracy.md."""

from __future__ import annotations

import argparse
import hashlib
import json
import sys
from pathlib import Path

from corpus import PROJECT, Failure, Json, absolute, run

LIST = PROJECT / "testdata" / "realworld" / "applications.tsv"
CODES = ("ULK009", "ULK018", "ULK019")
DRAWS = 60


def findings(unleak: Path, tree: Path, repository: str, commit: str) -> list[Json]:
    """Return a row to label for each default finding."""
    if not tree.is_dir():
        raise Failure(f"{tree} is missing: check out {commit} of {repository} there")
    command = [str(unleak), "check", "--no-cache", "--select", ",".join(CODES), "--output-format", "json"]
    return [
        {
            "group": "sample", "source": "github", "package": repository, "version": commit,
            "path": found["location"]["path"], "cell": found["location"]["cell"],
            "line": found["location"]["start"]["line"], "code": found["code"], "severity": found["severity"],
            "verdict": "", "worth": "", "reason": "",
        }
        for found in json.loads(run(command, tree, accept=(0, 1)))["findings"]
        if found["code"] in CODES
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("unleak", type=absolute, help="the built command")
    parser.add_argument("trees", type=absolute, help="a folder with the files of each repository in OWNER+NAME")
    parser.add_argument("--seed", type=int, required=True, help="use a new one for each sample")
    args = parser.parse_args()
    rows: list[Json] = []
    try:
        for line in LIST.read_text(encoding="utf-8").splitlines():
            repository, commit, _kind = line.split("\t")
            rows += findings(args.unleak, args.trees / repository.replace("/", "+"), repository, commit)
    except (Failure, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    # With a hash, a finding that comes or goes leaves the rest of the sample as it is.
    lines = sorted(map(json.dumps, rows), key=lambda line: hashlib.sha256(f"{args.seed} {line}".encode()).digest())
    print(*sorted(lines[:DRAWS]), sep="\n")
    print(f"drew {min(DRAWS, len(rows))} of {len(rows)}", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())
