# outcome: forever
"""The finalizer gets only the resource's method, but the resource knows its owner."""

import weakref


class Connection:
    def __init__(self, client):
        self.client = client

    def shut(self):
        self.client.connected = False


class Client:
    def __init__(self):
        self.connected = True
        connection = Connection(self)
        weakref.finalize(self, connection.shut)  # leak


def scenario():
    return weakref.ref(Client())
