"""An arq worker, as its docs have it. Each process enqueues the same job, whose ID makes it unique."""

import asyncio
import os

from arq import create_pool, run_worker
from arq.connections import RedisSettings

REDIS = RedisSettings.from_dsn(os.environ["REDIS_URL"])


async def reprice(context: dict[str, object]) -> None:
    print("working on", context["job_id"])
    try:
        await asyncio.sleep(10)
    finally:
        print("done with", context["job_id"])


async def enqueue(_: dict[str, object]) -> None:
    redis = await create_pool(REDIS)
    await redis.enqueue_job("reprice", _job_id="order-7")
    await redis.aclose()


run_worker({"functions": [reprice], "on_startup": enqueue, "redis_settings": REDIS, "job_timeout": 20, "burst": True})
