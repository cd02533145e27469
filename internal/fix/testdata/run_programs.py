"""Run each program that standard input names, in a forked child with the collector off.

Standard output gets a line of JSON for each: what it printed, the exception that ended it,
and how many instances of `Payload` were left before and after a collection.
"""

import contextlib
import gc
import importlib
import io
import json
import os
import signal
import sys
import types
from pathlib import Path

TIMEOUT_SECONDS = 60


def payloads() -> int:
    return sum(type(o).__name__ == "Payload" for o in gc.get_objects())


def run(path: Path) -> dict[str, object]:
    os.chdir(path.parent)
    sys.path.insert(0, str(path.parent))
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    printed, error = io.StringIO(), ""
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        try:
            exec(compile(path.read_text(), path.name, "exec"), vars(main))
        except Exception as e:
            error = repr(e)
        output, left = printed.getvalue(), payloads()
        gc.collect()
    return {"output": output, "error": error, "left": left, "kept": payloads()}


def main() -> None:
    paths = [Path(line) for line in sys.stdin.read().splitlines()]
    for name in ("asyncio", "copy", "dataclasses", "inspect", "pickle", "tempfile"):
        importlib.import_module(name)
    if any("import torch" in path.read_text() for path in paths):
        with contextlib.suppress(ImportError):
            importlib.import_module("torch")
    gc.disable()
    gc.freeze()  # A child then sees only what its program made.
    for path in paths:
        if (child := os.fork()) == 0:
            signal.alarm(TIMEOUT_SECONDS)
            print(json.dumps(run(path)), flush=True)
            os._exit(0)
        if status := os.waitpid(child, 0)[1]:
            print(json.dumps({"error": f"wait status {status}"}), flush=True)


if __name__ == "__main__":
    main()
