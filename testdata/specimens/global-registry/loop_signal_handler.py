# outcome: forever
"""The event loop keeps a signal handler, and the signal is never removed."""

import asyncio
import signal
import weakref

LOOP = asyncio.new_event_loop()


class Server:
    async def start(self):
        asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, self.reload)  # leak

    def reload(self):
        self.stale = True


def scenario():
    server = Server()
    LOOP.run_until_complete(server.start())
    return weakref.ref(server)
