"""A service that keeps every upload. Run it, with Flask, to see that."""

import uuid

from flask import Flask, request

app = Flask(__name__)
uploads: dict[str, bytes] = {}


@app.post("/upload")
def upload() -> dict[str, str]:
    ticket = uuid.uuid4().hex
    uploads[ticket] = request.get_data()
    return {"ticket": ticket}


if __name__ == "__main__":
    client = app.test_client()
    for _ in range(200):
        client.post("/upload", data=bytes(10_000))
    print("bytes still in memory:", sum(map(len, uploads.values())))
