import functools

from flask import Flask, abort

LOCALES = ("en", "de", "fr", "pt")
app = Flask(__name__)


@functools.cache
def messages(locale):
    return {f"msg.{n}": f"[{locale}] text number {n}" for n in range(20_000)}


@functools.lru_cache(maxsize=16)
def help_page(locale, topic):
    return messages(locale)[f"msg.{topic}"] * 12_000


@app.get("/<locale>/help/<int:topic>")
def show_help(locale, topic):
    if locale not in LOCALES:
        abort(404)
    return help_page(locale, topic)


if __name__ == "__main__":
    client = app.test_client()
    served = 0
    for n in range(700):
        served += len(client.get(f"/{LOCALES[n % 4]}/help/{n}").data)
    print(served, messages.cache_info())
