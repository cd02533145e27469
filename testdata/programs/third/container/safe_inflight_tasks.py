import asyncio
import zlib

running = set()
uploads = {}
results = []


async def compress(key, slots):
    try:
        await asyncio.sleep(0.001)
        results.append((key, zlib.crc32(uploads[key])))
    finally:
        del uploads[key]
        slots.release()


async def accept(key, slots):
    await slots.acquire()
    uploads[key] = key.encode() * 40_000
    task = asyncio.create_task(compress(key, slots))
    running.add(task)
    task.add_done_callback(running.discard)


async def main():
    slots = asyncio.Semaphore(8)
    for n in range(600):
        await accept(f"upload-{n}", slots)
    await asyncio.gather(*running)
    print(len(results), "stored")


asyncio.run(main())
