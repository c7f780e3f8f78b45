// A worker that claims a row of a job table, charges for the job with fetch, and marks it done.
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

const { FINISH, KEY, PAYMENTS, POD, STORE } = process.env;
const CLAIM = `UPDATE jobs SET owner = $1, attempt = attempt + 1, expires_at = now() + interval '10s'
  WHERE id = (SELECT id FROM jobs WHERE NOT done AND expires_at <= now() ORDER BY id FOR UPDATE SKIP LOCKED LIMIT 1)
  RETURNING id, attempt`;
const FINISH_JOB = "UPDATE jobs SET done = true WHERE id = $1";

const db = new pg.Pool({ connectionString: STORE }).on("error", error => console.log(error.message));

async function charge({ id, attempt }) {
  const key = { job: `${id}`, attempt: `${id}-${attempt}` }[KEY];
  const response = await fetch(`${PAYMENTS}/charges`, {
    method: "POST",
    headers: key ? { "Idempotency-Key": key } : {},
    body: JSON.stringify({ job: id }),
    signal: AbortSignal.timeout(8000),
  });
  await response.text();
}

/** Reports whether any job is left. */
async function work() {
  const { rows: [job] } = await db.query(CLAIM, [POD]);
  if (job) {
    await charge(job);
    if (FINISH === "reread") await db.query("SELECT attempt FROM jobs WHERE id = $1", [job.id]);
    if (FINISH === "attempt") await db.query(`${FINISH_JOB} AND attempt = $2`, [job.id, job.attempt]);
    else await db.query(FINISH_JOB, [job.id]);
  }
  const { rows: [{ count }] } = await db.query("SELECT count(*) FROM jobs WHERE NOT done");
  return count > 0;
}

function carryOn(error) {
  console.log("failed:", error.message);
  return true;
}

while (await work().catch(carryOn)) await sleep(2000);
await db.end();
