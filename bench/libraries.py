#!/usr/bin/env python3
"""Check the models against the libraries that scripts/test does not install. See docs/models.md."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "unleak-libraries"
TORCH = "pytorch=*=cpu_generic*"
# Packages of conda-forge. Those that cannot share a Python have an environment each.
ENVIRONMENTS = {
    "frameworks": f"""python=3.12 {TORCH} accelerate aiohttp async-lru attrs blinker cachetools celery django
        djangorestframework fastapi flask httpx lightning matplotlib-base numpy pandas prometheus_client pyside6
        pytorch-lightning qtpy rich sqlalchemy tokenizers tornado tqdm transformers websockets""",
    "vision": f"python=3.12 {TORCH} jax timm torchvision cloudpickle dill joblib",
    "pyqt5": "pyqt=5 qtpy",
    "pyqt6": "pyqt6 qtpy",
    "pyside2": "python=3.11 pyside2 qtpy",
    "oldest": "python=3.9 fastcache",
    "newest": "python=3.15",
}
AGREEMENT, CASES, FRAMEWORKS = "TestRowsAgree", "TestLibraryOutcomes", "TestGrowthOutcomes/frameworks"


def provide(prefix: Path, packages: str) -> Path:
    """Return the Python of an environment, which is made if it is not there."""
    python = prefix / "bin" / "python"
    if not python.exists():
        channel = ["--override-channels", "--channel", "conda-forge"]
        subprocess.run(
            ["micromamba", "create", "--yes", "--quiet", "--prefix", prefix, *channel, *packages.split()], check=True
        )
    return python


def results(events: Iterable[str]) -> dict[str, str]:
    """Return pass, fail or skip for each subtest in the output of `go test -json`, and print the failures."""
    said: defaultdict[str, str] = defaultdict(str)
    ended = {}
    for event in map(json.loads, events):
        name = event.get("Test", "")
        said[name] += event.get("Output", "")
        if event["Action"] == "fail":
            print(said.pop(name), end="", flush=True)
        if event["Action"] == "fail" or (event["Action"] in ("pass", "skip") and "/" in name):
            ended[name or event.get("Package", "the build")] = event["Action"]
    return ended


def run(python: Path) -> dict[str, str]:
    """Run the tests of the models with one Python."""
    command = ["go", "test", "-json", "-count=1", "-timeout=0", "-run", f"{AGREEMENT}|{CASES}|{FRAMEWORKS}"]
    environment = {**os.environ, "UNLEAK_TEST_PYTHON": str(python), "CI": ""}
    done = subprocess.run(
        [*command, "./internal/model", "./internal/specimen"],
        cwd=PROJECT,
        env=environment,
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    return results(done.stdout.splitlines())


def main() -> int:
    """Fail if a test fails with any Python, or if none can run it."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="ENVIRONMENT", help=f"some of {', '.join(ENVIRONMENTS)}; default: all"
    )
    parser.add_argument(
        "--cache", type=Path, default=CACHE, metavar="DIR", help="where they are kept; default: %(default)s"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(ENVIRONMENTS):
        parser.error(f"no such environment: {', '.join(sorted(unknown))}")
    seen: defaultdict[str, set[str]] = defaultdict(set)
    for name in arguments.names or ENVIRONMENTS:
        ended = run(provide(arguments.cache / name, ENVIRONMENTS[name]))
        counts = Counter(result for test, result in ended.items() if test.startswith("Test") and "/" in test)
        print(f"{name}: {counts['pass']} passed, {counts['fail']} failed, {counts['skip']} skipped", flush=True)
        for test, result in ended.items():
            seen[test].add(result)
    unrun = [] if arguments.names else [test for test, ends in seen.items() if ends == {"skip"}]
    for test in unrun:
        print(f"no environment can run {test}")
    return 1 if unrun or not seen or any("fail" in ends for ends in seen.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
