# outcome: forever
"""A set keeps each task from being collected while it runs, and long after."""
import asyncio
import weakref

TASKS = set()


def spawn(work):
    task = asyncio.create_task(work)
    TASKS.add(task)  # leak
    return task


async def serve():
    for _ in range(200):
        task = spawn(asyncio.sleep(0))
        await task
    await asyncio.sleep(0)
    return weakref.ref(task)


def scenario():
    return asyncio.run(serve())


if __name__ == "__main__":
    scenario()
