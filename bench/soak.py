#!/usr/bin/env python3
"""Run a web service or a training loop under `unleak confirm` for minutes, and check its report. See docs/confirm.md.

Each has a slow leak, and a larger cache that fills and stops. Both idle for most of the time.
"""

from __future__ import annotations

import argparse
import json
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

SERVICE = """\
import functools

from flask import Flask

app = Flask(__name__)
audit = []


@functools.lru_cache(maxsize=1000)
def page(number):
    return b"p" * 150_000 + str(number).encode()


@app.get("/<int:number>")
def show(number):
    body = page(number)
    audit.append(body[:15_000])  # leak
    return str(len(body))
"""
TRAINING = """\
import sys
import time

import torch
from torch import nn


class Samples(torch.utils.data.Dataset):
    def __len__(self):
        return 3200

    def __getitem__(self, index):
        return torch.randn(128), index % 10


def train(until):
    net = nn.Sequential(nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 10))
    optimizer = torch.optim.Adam(net.parameters())
    cache, scores, step = {}, [], 0
    while time.monotonic() < until:
        for batch, labels in torch.utils.data.DataLoader(Samples(), batch_size=32, num_workers=2, timeout=60):
            step += 1
            if step % 600 not in cache:
                cache[step % 600] = batch.repeat(32, 1)
            optimizer.zero_grad()
            nn.functional.cross_entropy(net(batch), labels).backward()
            optimizer.step()
            scores.append(net(batch.clone()).mean())  # leak
            time.sleep(0.1)


torch.set_num_threads(1)
train(time.monotonic() + float(sys.argv[1]))
"""
REQUEST_PAUSE, PATIENCE = 0.05, 180


def serve(confirm: list[str], folder: str, seconds: float) -> None:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    gunicorn = ["-m", "gunicorn", "--workers=2", "--threads=4", f"--bind=127.0.0.1:{port}", "program:app"]
    client = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    waits: list[float] = []
    with subprocess.Popen([*confirm, *gunicorn], cwd=folder) as server:
        try:
            until = time.monotonic() + seconds
            while (began := time.monotonic()) < until:
                try:
                    with client.open(f"http://127.0.0.1:{port}/{len(waits)}", timeout=30) as response:
                        response.read()
                    waits.append(time.monotonic() - began)
                except OSError:
                    if waits or server.poll() is not None:  # Until its first answer it is starting.
                        raise
                time.sleep(REQUEST_PAUSE)
        finally:
            server.terminate()
            server.wait(PATIENCE)
    slowest = sorted(range(len(waits)), key=waits.__getitem__)[-3:]
    print(f"{len(waits)} requests, none failed; the slowest:", *(f"number {i}, {waits[i]:.2f} s;" for i in slowest))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("unleak", type=Path, help="the built command")
    parser.add_argument("python", type=Path, help="the path of a Python that has Flask and gunicorn, or torch")
    parser.add_argument("program", choices=["service", "training"])
    parser.add_argument("--seconds", type=float, default=600)
    options = parser.parse_args()
    source = SERVICE if options.program == "service" else TRAINING
    confirm = [str(options.unleak.absolute()), "confirm", "--output-format=json", "-o", "report.json", "--"]
    confirm.append(str(options.python.absolute()))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "program.py").write_text(source, encoding="utf-8")
        if options.program == "service":
            serve(confirm, folder, options.seconds)
        else:
            command = [*confirm, "program.py", str(options.seconds)]
            subprocess.run(command, cwd=folder, timeout=options.seconds + PATIENCE, check=False)
        report = json.loads(Path(folder, "report.json").read_text(encoding="utf-8"))
    print(report["program"])
    for memory in report["memory"]:
        print(f"process {memory['pid']}: {len(memory['snapshots'])} snapshots, {len(memory['skipped'])} skipped")
    holders = report["holders"]
    lines = [[place["start"]["line"] for place in holder["locations"]] for holder in holders]
    for holder, added in zip(holders, lines, strict=True):
        print(f"{' '.join(holder['path'])}: {holder['growth_bytes'] >> 20} MiB, {holder['trend']}, lines {added}")
    leak = source[: source.index("# leak")].count("\n") + 1
    whole = options.program == "service" or not report["program"]["failure"]
    return int(not (whole and holders and lines[0][:1] == [leak] and "levelled" in [h["trend"] for h in holders[1:]]))


if __name__ == "__main__":
    sys.exit(main())
