import time

from flask import Flask, request


class TimedCache:
    def __init__(self, ttl):
        self.ttl = ttl
        self._entries = {}

    def get(self, key):
        entry = self._entries.get(key)
        if entry is None:
            return None
        expires, value = entry
        if expires < time.monotonic():
            del self._entries[key]
            return None
        return value

    def set(self, key, value):
        while len(self._entries) >= 16:
            del self._entries[next(iter(self._entries))]
        self._entries[key] = (time.monotonic() + self.ttl, value)


def create_app():
    app = Flask(__name__)
    cache = TimedCache(ttl=0.05)

    @app.route("/chart/<metric>")
    def chart(metric):
        svg = cache.get(request.full_path)
        if svg is None:
            svg = "<svg>" + f'<rect class="{metric}" width="2"/>' * 20_000 + "</svg>"
            cache.set(request.full_path, svg)
        return svg, {"Content-Type": "image/svg+xml"}

    return app


if __name__ == "__main__":
    client = create_app().test_client()
    for poll in range(250):
        assert client.get(f"/chart/cpu?_={1700000000 + poll}").status_code == 200
