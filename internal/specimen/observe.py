"""Run specimens and say what became of the object that each one watches.

Each line of standard input is a JSON list of a specimen's files, the entry file
first. Each line of standard output answers one, with one of the keys "outcome",
"missing" (a library that is not installed) and "error".

Every specimen runs in a forked child with the collector disabled. Libraries are
imported here, before the fork, so that PyTorch is loaded once.
"""

from __future__ import annotations

import gc
import importlib.util
import json
import os
import re
import signal
import sys
import traceback
import weakref
from pathlib import Path
from typing import NoReturn

LIBRARY = re.compile(rb"^\s*(?:import|from) (numpy|tkinter|tokenizers|torch)\b", re.MULTILINE)
COLLECTIONS = 3
TIMEOUT_SECONDS = 120


def observe(entry: Path) -> str:
    """Run one specimen in this process and return its outcome."""
    gc.disable()
    spec = importlib.util.spec_from_file_location("specimen", entry)
    if spec is None or spec.loader is None:
        raise ImportError(f"{entry} is not a Python module")
    module = sys.modules["specimen"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    ref = module.scenario()
    if not isinstance(ref, weakref.ref):
        raise TypeError("scenario() must return a weakref.ref")
    if ref() is None:
        return "freed"
    for _ in range(COLLECTIONS):
        gc.collect()
        if ref() is None:
            return "until-gc"
    return "forever"


def run_child(entry: Path, pipe: int) -> NoReturn:
    """Write the answer to the pipe, then exit without waiting for threads."""
    try:
        os.dup2(2, 1)  # What a specimen prints must not be taken for an answer.
        signal.alarm(TIMEOUT_SECONDS)
        os.write(pipe, json.dumps({"outcome": observe(entry)}).encode())
    except BaseException:
        os.write(pipe, json.dumps({"error": traceback.format_exc()}).encode())
    finally:
        os._exit(0)


def answer(files: list[Path]) -> str:
    """Return the line of JSON that answers one request."""
    for name in sorted({n.decode() for f in files for n in LIBRARY.findall(f.read_bytes())}):
        try:
            importlib.import_module(name)
        except ImportError as error:
            return json.dumps({"missing": f"{name} ({error})"})
    gc.freeze()  # A child's collections then visit only what its specimen made.
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        run_child(files[0], writer)
    os.close(writer)
    with open(reader, encoding="utf-8") as pipe:
        reply = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status == -signal.SIGALRM:
        return json.dumps({"error": f"still running after {TIMEOUT_SECONDS} seconds"})
    return reply or json.dumps({"error": f"exited with status {status} and no outcome"})


def main() -> None:
    """Answer requests until standard input ends."""
    for line in sys.stdin.buffer:
        print(answer([Path(name) for name in json.loads(line)]), flush=True)


if __name__ == "__main__":
    main()
