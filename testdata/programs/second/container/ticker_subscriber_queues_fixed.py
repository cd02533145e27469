import asyncio
import json


class Hub:
    def __init__(self):
        self.subscribers: set[asyncio.Queue] = set()

    def publish(self, book):
        for queue in self.subscribers:
            queue.put_nowait(json.dumps(book))

    async def stream(self, send):
        queue = asyncio.Queue()
        self.subscribers.add(queue)
        try:
            while (message := await queue.get()) != "null":
                await send(message)
        finally:
            self.subscribers.discard(queue)


async def browser(hub, wanted):
    received = 0

    async def send(message):
        nonlocal received
        received += 1
        if received >= wanted:
            raise ConnectionResetError

    try:
        await hub.stream(send)
    except ConnectionResetError:
        pass


async def main():
    hub = Hub()
    async with asyncio.TaskGroup() as group:
        for tick in range(300):
            if tick % 10 == 0:
                group.create_task(browser(hub, wanted=5))
            await asyncio.sleep(0)
            hub.publish({"tick": tick, "levels": "101.25x40;" * 3500})
        hub.publish(None)


if __name__ == "__main__":
    asyncio.run(main())
