"""An agent that takes a Redis lock, reads an order, asks a slow model for a summary, and writes it back."""

import os

import httpx
import psycopg
import redis

locks = redis.Redis.from_url(os.environ["REDIS_URL"])

with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as db, locks.lock("lock:orders:7", 30, sleep=1):
    [(notes,)] = db.execute("SELECT notes FROM orders WHERE id = 7")
    reply = httpx.post("https://api.example.com/v1/summaries", json={"notes": notes}, timeout=120)
    db.execute("UPDATE orders SET notes = %s WHERE id = 7", [notes + reply.json()["text"]])
