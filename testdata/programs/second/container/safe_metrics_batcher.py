import json
import zlib
from collections import Counter
from http import HTTPStatus

from flask import Flask, request

app = Flask(__name__)
responses_by_status = Counter()


class Batcher:
    def __init__(self, sink, size=50):
        self.sink = sink
        self.size = size
        self.events = []

    def add(self, event):
        self.events.append(event)
        if len(self.events) >= self.size:
            self.flush()

    def flush(self):
        batch, self.events = self.events, []
        self.sink(zlib.compress(json.dumps(batch).encode()))


batcher = Batcher(sink=lambda blob: print("shipped", len(blob)))


@app.post("/track")
def track():
    batcher.add(request.get_json())
    return "", HTTPStatus.ACCEPTED


@app.after_request
def count(response):
    responses_by_status[response.status_code] += 1
    return response


if __name__ == "__main__":
    client = app.test_client()
    for n in range(400):
        client.post("/track", json={"page": f"/item/{n}", "context": "x" * 5000})
    batcher.flush()
