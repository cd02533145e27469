import asyncio
import os


class Broker:
    def __init__(self):
        self.subscribers = {}

    def subscribe(self, name):
        inbox = asyncio.Queue()
        self.subscribers[name] = inbox
        return inbox

    def unsubscribe(self, name):
        self.subscribers.pop(name, None)

    async def publish(self, snapshot):
        for inbox in self.subscribers.values():
            await inbox.put(snapshot)


async def viewer(broker, name, wanted):
    inbox = broker.subscribe(name)
    received = 0
    for _ in range(wanted):
        received += len(await inbox.get())
    broker.unsubscribe(name)
    return received


async def market(broker, stop):
    while not stop.is_set():
        await broker.publish(os.urandom(256) * 800)
        await asyncio.sleep(0.001)


async def main():
    broker, stop = Broker(), asyncio.Event()
    feed = asyncio.create_task(market(broker, stop))
    delivered = 0
    for visit in range(45):
        delivered += await viewer(broker, f"viewer-{visit}", 20)
    stop.set()
    await feed
    print("delivered", delivered)


asyncio.run(main())
