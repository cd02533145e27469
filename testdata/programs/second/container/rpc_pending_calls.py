# holder: _pending|RpcClient
import asyncio
import itertools


class RpcClient:
    """Matches replies to requests by id."""

    def __init__(self, outbox: asyncio.Queue):
        self._outbox = outbox
        self._ids = itertools.count()
        self._pending = {}

    async def call(self, method, payload, timeout=0.002):
        call_id = next(self._ids)
        reply = asyncio.get_running_loop().create_future()
        self._pending[call_id] = (reply, payload)  # leak
        await self._outbox.put((call_id, method, payload))
        return await asyncio.wait_for(reply, timeout)

    def on_reply(self, call_id, value):
        reply, _ = self._pending.pop(call_id, (None, None))
        if reply is not None and not reply.done():
            reply.set_result(value)

    async def resend(self):
        for call_id, (_, payload) in list(self._pending.items()):
            await self._outbox.put((call_id, "store", payload))


async def flaky_peer(inbox, client):
    while True:
        call_id, _method, payload = await inbox.get()
        if call_id % 2:
            client.on_reply(call_id, len(payload))


async def main():
    wire = asyncio.Queue(maxsize=8)
    client = RpcClient(wire)
    peer = asyncio.create_task(flaky_peer(wire, client))
    timeouts = 0
    for n in range(600):
        try:
            await client.call("store", bytes([n % 256]) * 500_000)
        except TimeoutError:
            timeouts += 1
    peer.cancel()
    print(timeouts, "calls timed out")


asyncio.run(main())
