// The counter on pg. Its lock is a row of leases.
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import runTasks from "./counter.cjs";

const ACQUIRE = `UPDATE leases SET token = token + 1, expires_at = now() + interval '10s'
  WHERE id = 7 AND expires_at <= now() RETURNING token`;
const RELEASE = "UPDATE leases SET expires_at = now() WHERE id = 7 AND token = $1";
const WRITE = "UPDATE counter SET value = $1, version = version + 1 WHERE id = 7";

const db = new pg.Pool({ connectionString: process.env.STORE }).on("error", error => console.log(error.message));

function readRows(check, token) {
  const returning = "RETURNING value, version, fence";
  if (check === "token") return db.query(`UPDATE counter SET fence = $1 WHERE id = 7 AND fence <= $1 ${returning}`, [token]);
  if (check === "fence") return db.query(`UPDATE counter SET fence = fence + 1 WHERE id = 7 ${returning}`);
  return db.query("SELECT value, version, fence FROM counter WHERE id = 7");
}

await runTasks({
  async lock() {
    for (;;) {
      const { rows: [lease] } = await db.query(ACQUIRE);
      if (lease) return { token: lease.token, release: () => db.query(RELEASE, [lease.token]) };
      await sleep(1000);
    }
  },

  async read(check, token) {
    const { rows: [seen] } = await readRows(check, token);
    if (!seen) throw new Error("stale");
    return seen;
  },

  write(check, seen) {
    const value = Number(seen.value) + 1;
    if (check === "increment") return db.query("UPDATE counter SET value = value + 1 WHERE id = 7");
    if (check === "version") return db.query(`${WRITE} AND version = $2`, [value, seen.version]);
    if (check) return db.query(`${WRITE} AND fence = $2`, [value, seen.fence]);
    return db.query(WRITE, [value]);
  },
});
await db.end();
