# outcome: freed
"""The timer handle is cancelled on leaving an async with block."""

import asyncio
import weakref


class Deadline:
    expired = False

    async def __aenter__(self):
        self._handle = asyncio.get_running_loop().call_later(60, self._expire)
        return self

    async def __aexit__(self, *exc_info):
        self._handle.cancel()

    def _expire(self):
        self.expired = True


LOOP = asyncio.new_event_loop()


async def main():
    async with Deadline() as deadline:
        await asyncio.sleep(0)
    return weakref.ref(deadline)


def scenario():
    return LOOP.run_until_complete(main())
