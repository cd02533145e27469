from flask import Flask, request


class ReportCache:
    def __init__(self):
        self.rendered = {}

    def fetch(self, key, build):
        if key not in self.rendered:
            self.rendered[key] = build()
        return self.rendered[key]


def render_stock(region):
    rows = [f"<tr><td>{region}</td><td>bin {n}</td><td>{n * 7 % 90}</td></tr>" for n in range(100)]
    return "<table>" + "".join(rows) * 140 + "</table>"


def create_app():
    app = Flask("warehouse")
    reports = ReportCache()

    @app.route("/stock")
    def stock():
        region = request.args["region"]
        return reports.fetch(region, lambda: render_stock(region))

    return app


def poll(client, times):
    transferred = 0
    for n in range(times):
        region = ("north", "south", "west")[n % 3]
        reply = client.get("/stock", query_string={"region": region, "_": 1700000000 + n})
        transferred += len(reply.data)
    return transferred


print(poll(create_app().test_client(), 260))
