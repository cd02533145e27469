# outcome: freed
"""The object keeps a task that runs its own coroutine to the end."""

import asyncio
import weakref


class Prefetch:
    def start(self):
        self._task = asyncio.create_task(self._load())

    async def _load(self):
        await asyncio.sleep(0)
        self.page = "ready"

    async def result(self):
        await self._task
        return self.page


async def main():
    prefetch = Prefetch()
    prefetch.start()
    assert await prefetch.result() == "ready"
    return weakref.ref(prefetch)


def scenario():
    return asyncio.run(main())
