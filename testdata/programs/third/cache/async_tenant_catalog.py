# holder: load_catalog|_LRUCacheWrapper|alru_cache
import asyncio

from async_lru import alru_cache


class RequestContext:
    def __init__(self, tenant, request_id):
        self.tenant = tenant
        self.request_id = request_id


async def query_prices(tenant):
    await asyncio.sleep(0)
    return {f"{tenant}-sku-{n:06d}": n * 0.37 for n in range(6000)}


@alru_cache(maxsize=None)  # leak
async def load_catalog(context):  # leak
    return await query_prices(context.tenant)


async def quote(context, quantity):
    prices = await load_catalog(context)  # leak
    return quantity * prices[f"{context.tenant}-sku-000042"]


async def serve():
    turnover = 0.0
    for wave in range(60):
        contexts = [RequestContext(t, f"{wave}/{t}") for t in ("acme", "birch", "cobalt", "dune")]
        turnover += sum(await asyncio.gather(*(quote(c, 3) for c in contexts)))
    print(f"turnover {turnover:.2f}", load_catalog.cache_info())


if __name__ == "__main__":
    asyncio.run(serve())
