import random
import re

from prometheus_client import CollectorRegistry, Histogram

registry = CollectorRegistry()
LATENCY = Histogram(
    "http_request_seconds", "Request latency", ["method", "path"], registry=registry,
    buckets=[0.001 * 1.4**n for n in range(30)],
)
ROUTES = [
    ("/orders/{id}", re.compile(r"/orders/\d+$")),
    ("/customers/{id}/cart", re.compile(r"/customers/\d+/cart$")),
]


def resolve(path):
    for template, pattern in ROUTES:
        if pattern.match(path):
            return template
    return "unmatched"


def application(environ, start_response):
    path = environ["PATH_INFO"]
    route = resolve(path)
    with LATENCY.labels(environ["REQUEST_METHOD"], route).time():
        start_response("404 Not Found" if route == "unmatched" else "200 OK", [])
        return [route.encode()]


def replay(requests):
    rng = random.Random(1)
    sent = 0
    for _ in range(requests):
        path = rng.choice(ROUTES)[0].format(id=rng.randrange(10**8))
        body = application({"REQUEST_METHOD": "GET", "PATH_INFO": path}, lambda *args: None)
        sent += len(body[0])
    return sent


print(replay(24_000))
