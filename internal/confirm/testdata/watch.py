"""Call each program's scenario() in a loop under the heap watcher.

Standard input is a JSON list of {"entry": file, "plan": plan, "collector": mode}. Each
line of output is one program's report, or {"missing": library} or {"error": text}.
Every program runs in a forked child, so that PyTorch is loaded once.
"""

from __future__ import annotations

import gc
import importlib.util
import json
import os
import signal
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

from _unleak_heap import Watcher

ROUNDS = 3
TIMEOUT_SECONDS = 120


def watch(request: dict[str, Any]) -> dict[str, Any]:
    """Run one program in this process, with the collector "off" or "called" after each round."""
    gc.disable()
    watcher = Watcher(request["plan"])
    watcher.start()
    spec = importlib.util.spec_from_file_location("specimen", request["entry"])
    assert spec is not None and spec.loader is not None
    module = sys.modules["specimen"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    for done in range(ROUNDS):
        try:
            module.scenario()
        except Exception:
            # A specimen may need state that only its first round finds fresh.
            if not done:
                raise
        if request["collector"] == "called":
            gc.collect()
    return watcher.report()


def answer(request: dict[str, Any]) -> dict[str, Any]:
    """Return the report of one program, or why there is none."""
    try:
        return watch(request)
    except ModuleNotFoundError as error:
        return {"missing": error.name}
    except Exception:
        return {"error": traceback.format_exc()}


def in_child(request: dict[str, Any]) -> str:
    """Return the line that answers a request."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        os.dup2(2, 1)
        signal.alarm(TIMEOUT_SECONDS)
        os.write(writer, json.dumps(answer(request)).encode())
        os._exit(0)
    os.close(writer)
    with open(reader, encoding="utf-8") as pipe:
        reply = pipe.read()
    status = os.waitpid(child, 0)[1]
    return reply or json.dumps({"error": f"wait status {status}"})


def main() -> None:
    """Answer the requests, those without PyTorch first: its heap makes each report slower."""
    requests = json.load(sys.stdin)
    heavy = [b"import torch" in Path(request["entry"]).read_bytes() for request in requests]
    answers = {}
    for i in sorted(range(len(requests)), key=heavy.__getitem__):
        if heavy[i]:
            with suppress(ImportError):
                importlib.import_module("torch")
        gc.freeze()
        answers[i] = in_child(requests[i])
    for i in range(len(requests)):
        print(answers[i])


if __name__ == "__main__":
    main()
