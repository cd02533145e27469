# outcome: freed
"""The loop's signal handler is removed when the server stops."""

import asyncio
import signal
import weakref

LOOP = asyncio.new_event_loop()


class Server:
    async def start(self):
        asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, self.reload)

    async def stop(self):
        asyncio.get_running_loop().remove_signal_handler(signal.SIGHUP)

    def reload(self):
        self.stale = True


def scenario():
    server = Server()
    LOOP.run_until_complete(server.start())
    LOOP.run_until_complete(server.stop())
    return weakref.ref(server)
