"""The agent, repaired. Its read takes a fence in the row, and its write lands only if that is still the newest."""

import os

import httpx
import psycopg
import redis

locks = redis.Redis.from_url(os.environ["REDIS_URL"])

with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as db, locks.lock("lock:orders:7", 30, sleep=1):
    [(notes, fence)] = db.execute("UPDATE orders SET fence = fence + 1 WHERE id = 7 RETURNING notes, fence")
    reply = httpx.post("https://api.example.com/v1/summaries", json={"notes": notes}, timeout=120)
    db.execute("UPDATE orders SET notes = %s WHERE id = 7 AND fence = %s", [notes + reply.json()["text"], fence])
