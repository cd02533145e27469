# outcome: until-gc
"""A loop's timer handle keeps its callback after it has fired."""

import asyncio
import weakref


class Deadline:
    def __init__(self):
        self.expired = False
        self.handle = asyncio.get_running_loop().call_later(0, self._expire)  # leak

    def _expire(self):
        self.expired = True


async def main():
    deadline = Deadline()
    while not deadline.expired:
        await asyncio.sleep(0)
    return weakref.ref(deadline)


def scenario():
    return asyncio.run(main())
