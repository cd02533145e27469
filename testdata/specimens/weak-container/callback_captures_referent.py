# outcome: forever
"""The callback of a kept weak reference mentions the referent."""

import weakref

_watched = {}
CLOSED = []


class Channel:
    name = "news"


def watch(channel):
    def gone(ref):
        CLOSED.append(channel.name)

    _watched[channel.name] = weakref.ref(channel, gone)  # leak


def scenario():
    channel = Channel()
    watch(channel)
    return weakref.ref(channel)
