"""Run specimens and say what became of the object that each one watches.

Each line of standard input is a JSON object with a specimen's "files", the entry
file first. Each line of standard output answers one, with one of the keys "outcome",
"missing" (a library that is not installed) and "error". A request that has "lines"
is for a script, and is answered with those at which its memory grows, as "growing".

Every specimen runs in a forked child with the collector disabled. Libraries are
imported here, before the fork, so that PyTorch is loaded once.
"""

from __future__ import annotations

import ctypes
import gc
import importlib.util
import json
import os
import re
import runpy
import signal
import sys
import threading
import traceback
import warnings
import weakref
from array import array
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from _typeshed import TraceFunction

LIBRARY = re.compile(rb"^\s*(?:import|from) (matplotlib|numpy|tkinter|tokenizers|torch)\b", re.MULTILINE)
COLLECTIONS = 3
TIMEOUT_SECONDS = 120
# A line is sampled the first MOST_TURNS times that it runs, and must run FEWEST_TURNS times.
FEWEST_TURNS, MOST_TURNS = 20, 4096
# What a block of Python's own allocator counts as, and what a turn must add for it to be growth.
BLOCK_BYTES, TURN_BYTES = 32, 16


class MallocInfo(ctypes.Structure):
    """The result of glibc's mallinfo2."""

    _fields_ = (("fields", ctypes.c_size_t * 10),)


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


def growing(entry: Path, lines: list[int]) -> list[int]:
    """Run a script, or the main.py beside it, and return the lines at which memory grows from turn to turn."""
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = MallocInfo
    samples = {line: array("q", bytes(8 * MOST_TURNS)) for line in lines}
    turns = dict.fromkeys(lines, 0)

    def trace(frame: FrameType, event: str, _: object) -> TraceFunction | None:
        if frame.f_code.co_filename != str(entry):
            return None
        line = frame.f_lineno
        if event == "line" and turns.get(line, MOST_TURNS) < MOST_TURNS:
            if not turns[line]:
                gc.collect()
                gc.freeze()  # What has been imported would slow each collection down.
            gc.collect()
            sys._clear_type_cache()  # It keeps up to 4096 of the names that getattr has been given.
            fields = mallinfo().fields
            mapped, used = fields[4], fields[7]
            samples[line][turns[line]] = mapped + used + BLOCK_BYTES * sys.getallocatedblocks()
            turns[line] += 1
        return trace

    sys.path.insert(0, str(entry.parent))
    warnings.simplefilter("ignore")
    threading.settrace(trace)
    sys.settrace(trace)
    driver = entry.with_name("main.py")
    runpy.run_path(str(driver if driver.exists() else entry), run_name="__main__")
    sys.settrace(None)

    def grows(line: int) -> bool:
        quarter = turns[line] // 4
        if turns[line] < FEWEST_TURNS:
            raise ValueError(f"line {line} has run only {turns[line]} times")
        # The first quarter warms up. What is emptied now and then is lower somewhere in the last one.
        second, last = samples[line][quarter : 2 * quarter], samples[line][3 * quarter : 4 * quarter]
        return min(last) - max(second) > TURN_BYTES * quarter

    return [line for line in lines if grows(line)]


def run_child(entry: Path, lines: list[int] | None, pipe: int) -> NoReturn:
    """Write the answer to the pipe, then exit without waiting for threads."""
    try:
        os.dup2(2, 1)  # What a specimen prints must not be taken for an answer.
        signal.alarm(TIMEOUT_SECONDS)
        reply = {"outcome": observe(entry)} if lines is None else {"growing": growing(entry, lines)}
        os.write(pipe, json.dumps(reply).encode())
    except ModuleNotFoundError as error:
        failure = {"error": traceback.format_exc()} if lines is None else {"missing": str(error)}
        os.write(pipe, json.dumps(failure).encode())
    except BaseException:
        os.write(pipe, json.dumps({"error": traceback.format_exc()}).encode())
    finally:
        os._exit(0)


def answer(files: list[Path], lines: list[int] | None) -> str:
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
        run_child(files[0], lines, writer)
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
        request = json.loads(line)
        print(answer([Path(name) for name in request["files"]], request["lines"]), flush=True)


if __name__ == "__main__":
    main()
