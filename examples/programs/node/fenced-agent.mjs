// agent.mjs, repaired: its read takes a fence in the row, and its write is refused if another has taken one since.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import Redis from "ioredis";
import pg from "pg";

const TICKET = 7;
const LOCK = `lock:tickets:${TICKET}`;
const RELEASE = `if redis.call("GET", KEYS[1]) == ARGV[1] then redis.call("DEL", KEYS[1]) end`;

const redis = new Redis(process.env.REDIS_URL);
const db = new pg.Pool({ connectionString: process.env.DATABASE_URL });

async function askModel(prompt) {
  const response = await fetch("https://model.example.com/v1/messages", {
    method: "POST",
    body: JSON.stringify({ prompt }),
    signal: AbortSignal.timeout(25_000),
  });
  return (await response.json()).text;
}

async function answerTicket() {
  const { rows: [ticket] } = await db.query(
    "UPDATE tickets SET fence = fence + 1 WHERE id = $1 RETURNING thread, fence",
    [TICKET],
  );
  const reply = await askModel(ticket.thread);
  await db.query(
    "UPDATE tickets SET thread = $2 WHERE id = $1 AND fence = $3",
    [TICKET, `${ticket.thread}\n${reply}`, ticket.fence],
  );
}

const owner = randomUUID();
while (!await redis.set(LOCK, owner, "PX", 30_000, "NX")) await sleep(5_000);
try {
  await answerTicket();
} finally {
  await redis.eval(RELEASE, 1, LOCK, owner);
}
await redis.quit();
await db.end();
