import asyncio
from collections import defaultdict, deque

ROOMS = ("general", "support", "random")


class Bot:
    def __init__(self):
        self.tasks = set()
        self.recent = defaultdict(lambda: deque(maxlen=20))
        self.slots = asyncio.Semaphore(10)
        self.answered = 0

    async def on_message(self, room, text):
        if room not in ROOMS:
            return
        self.recent[room].append(text)
        await self.slots.acquire()
        task = asyncio.create_task(self.answer(room))
        self.tasks.add(task)
        task.add_done_callback(self._finished)

    def _finished(self, task):
        self.tasks.discard(task)
        self.slots.release()

    async def answer(self, room):
        await asyncio.sleep(0.001)
        self.answered += bool(self.recent[room])


async def main():
    bot = Bot()
    for n in range(1500):
        await bot.on_message(ROOMS[n % 3], f"message {n} " * 5000)
    await asyncio.gather(*bot.tasks)
    print(bot.answered)


if __name__ == "__main__":
    asyncio.run(main())
