#!/usr/bin/env python3
"""Try a built unleak on a small project in a new folder: each command, with a result that is known."""

import argparse
import http.client
import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

PATIENCE = 300  # seconds for one command, under an emulator too
BASE = "class Base:\n    def keep(self, callback):\n        self.callback = callback\n"
JOB = """\
from pkg.base import Base


class Job(Base):
    def __init__(self):
        self.data = bytearray(1 << 20)
        self.keep(self.run)

    def run(self):
        pass
"""


@dataclass
class Trial:
    """A project whose one leak takes two files to see."""

    program: list[str]
    python: str
    folder: Path

    def lay_out(self) -> None:
        (self.folder / "pkg").mkdir(parents=True)
        files = {"pyproject.toml": "", "pkg/__init__.py": "", "pkg/base.py": BASE, "pkg/job.py": JOB}
        for name, text in files.items():
            (self.folder / name).write_bytes(text.encode())

    def run(self, code: int, *arguments: str) -> str:
        command = [*self.program, *arguments]
        done = subprocess.run(
            command, cwd=self.folder, input="", capture_output=True, encoding="utf-8", timeout=PATIENCE
        )
        expect(done.returncode == code, f"{command} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout


def expect(holds: bool, otherwise: str) -> None:
    if not holds:
        raise SystemExit(f"try_program.py: {otherwise}")


def check(trial: Trial) -> None:
    for _ in ("cold", "from the cache"):
        findings = json.loads(trial.run(1, "check", "--output-format", "json"))["findings"]
        found = [(f["code"], f["location"]["path"].replace("\\", "/")) for f in findings]
        expect(found == [("ULK006", "pkg/job.py")], f"check found {found}")
    trial.run(0, "check", "--exclude", "pkg/job.py")
    (trial.folder / "pkg/base.py").write_text(BASE.replace("self.callback = callback", "callback()"))
    trial.run(0, "check")


def edit(trial: Trial) -> None:
    job = trial.folder / "pkg/job.py"
    for flags, added in ((["--add-ignore"], "unleak: ignore"), (["--fix", "--unsafe-fixes"], "Weak")):
        job.write_text(JOB.replace("self.keep(self.run)", "self.step = self.run"))
        trial.run(0, "check", *flags)
        expect(added in job.read_text(), f"{flags} left:\n{job.read_text()}")


def confirm(trial: Trial) -> None:
    output = trial.run(1, "confirm", "--", trial.python, "-c", "from pkg.job import Job; Job(); Job()")
    expect("confirmed: 2 objects" in output, f"confirm printed:\n{output}")


def server(trial: Trial) -> None:
    uri = (trial.folder / "pkg/job.py").resolve().as_uri()
    pipe = subprocess.PIPE
    with subprocess.Popen([*trial.program, "server"], cwd=trial.folder, stdin=pipe, stdout=pipe) as process:
        requests, replies = process.stdin, process.stdout
        assert requests and replies
        watchdog = threading.Timer(PATIENCE, process.kill)
        watchdog.daemon = True
        watchdog.start()

        def send(method: str, **fields: object) -> None:
            body = json.dumps({"jsonrpc": "2.0", "method": method, **fields}).encode()
            requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            requests.flush()

        def wait_for(key: str, value: object) -> str:
            while length := http.client.parse_headers(replies)["Content-Length"]:
                if json.loads(body := replies.read(int(length))).get(key) == value:
                    return str(body, "utf-8")
            raise SystemExit(f"try_program.py: the server ended before a message with {key} = {value}")

        send("initialize", id=1, params={"rootUri": trial.folder.resolve().as_uri(), "capabilities": {}})
        wait_for("id", 1)
        send("initialized", params={})
        document = {"uri": uri, "languageId": "python", "version": 1, "text": f"# not saved\n{JOB}"}
        send("textDocument/didOpen", params={"textDocument": document})
        diagnostics = json.loads(wait_for("method", "textDocument/publishDiagnostics"))["params"]["diagnostics"]
        found = [(d["code"], d["range"]["start"]["line"]) for d in diagnostics]
        expect(found == [("ULK006", 7)], f"the server found {found}")
        send("shutdown", id=2)
        wait_for("id", 2)
        send("exit")
    expect(process.returncode == 0, f"the server exited with {process.returncode}")


STEPS: dict[str, Callable[[Trial], None]] = {step.__name__: step for step in (check, edit, confirm, server)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable, help="the Python that the program is to start")
    parser.add_argument("--skip", action="append", choices=STEPS, default=[], help="can be repeated")
    parser.add_argument("program", nargs="+", help="a name on PATH or an absolute path, after any emulator")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name, step in STEPS.items():
            if name not in args.skip:
                trial = Trial(args.program, args.python, Path(scratch, f"{name} é"))
                trial.lay_out()
                step(trial)
                print(f"{name}: ok", flush=True)


if __name__ == "__main__":
    main()
