"""A worker that claims a row of a job table, charges for the job over HTTPS, and marks it done."""

import asyncio
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg2

URL = os.environ["PAYMENTS"] + "/charges"
CLAIM = """
    UPDATE jobs SET owner = %s, attempt = attempt + 1, expires_at = now() + interval '10s'
    WHERE id = (SELECT id FROM jobs WHERE NOT done AND expires_at <= now() ORDER BY id FOR UPDATE SKIP LOCKED LIMIT 1)
    RETURNING id, attempt"""


def with_requests(body, headers):
    import requests

    requests.post(URL, json=body, headers=headers, timeout=8).raise_for_status()


def with_httpx(body, headers):
    import httpx

    httpx.post(URL, json=body, headers=headers, timeout=8).raise_for_status()


async def with_httpx_async(body, headers):
    import httpx

    async with httpx.AsyncClient(timeout=8) as client:
        (await client.post(URL, json=body, headers=headers)).raise_for_status()


async def with_aiohttp(body, headers):
    import aiohttp

    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(8), raise_for_status=True) as session:
        await session.post(URL, json=body, headers=headers)


def charge(job, attempt):
    key = {"job": f"{job}", "attempt": f"{job}-{attempt}"}.get(os.environ.get("KEY"))
    pending = globals()["with_" + sys.argv[1]]({"job": job}, {"Idempotency-Key": key} if key else {})
    if pending:
        asyncio.run(pending)


def work(cursor, pool):
    cursor.execute(CLAIM, [os.environ["POD"]])
    for job, attempt in cursor.fetchall():
        pool.submit(charge, job, attempt).result()
        if os.environ["FINISH"] == "attempt":
            cursor.execute("UPDATE jobs SET done = true WHERE id = %s AND attempt = %s", [job, attempt])
            return
        if os.environ["FINISH"] == "reread":
            cursor.execute("SELECT attempt FROM jobs WHERE id = %s", [job])
        cursor.execute("UPDATE jobs SET done = true WHERE id = %s", [job])


connection = psycopg2.connect(os.environ["STORE"])
connection.autocommit = True
with ThreadPoolExecutor() as pool, connection.cursor() as cursor:
    left = 1
    while left:
        work(cursor, pool)
        cursor.execute("SELECT count(*) FROM jobs WHERE NOT done")
        (left,) = cursor.fetchone()
        time.sleep(2)
