# outcome: until-gc
"""The callback travels in **kwargs to a part that keeps them all."""

import weakref


class Socket:
    def __init__(self):
        self.options = {}

    def configure(self, **options):
        self.options.update(options)

    def receive(self, text):
        self.options["on_message"](text)


class Feed:
    def __init__(self):
        self.messages = []
        self.socket = Socket()
        self.socket.configure(timeout=5, on_message=self._store)  # leak

    def _store(self, text):
        self.messages.append(text)


def scenario():
    feed = Feed()
    feed.socket.receive("hello")
    assert feed.messages == ["hello"]
    return weakref.ref(feed)
