import asyncio, atexit, logging, signal

LOG = logging.getLogger("service")


class Tap(logging.Handler):
    def __init__(self):
        super().__init__()
        self.data = b"x" * (200_000 + len(LOG.handlers))


class Report:
    def __init__(self, number):
        self.rows = b"x" * (200_000 + number)
        atexit.register(self.flush)  # holder: <unnamed>:Report.flush.__self__.rows

    def flush(self): ...


async def fetch(number):
    body = b"x" * (200_000 + number)
    await asyncio.sleep(600)
    return body


async def accept(requests):
    tasks = set()
    while True:
        tasks.add(asyncio.create_task(fetch(await requests.get())))  # holder: accept():tasks


async def main():
    requests = asyncio.Queue()
    accepting = asyncio.create_task(accept(requests))
    for step in range(32):
        LOG.addHandler(Tap())  # holder: __main__.LOG.handlers
        Report(step)
        requests.put_nowait(step)
        await asyncio.sleep(0.001)
        if step % 8 == 7:
            signal.raise_signal(signal.SIGUSR2)
    accepting.cancel()


asyncio.run(main())
