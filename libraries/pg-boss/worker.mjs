// A pg-boss worker, as its README has it. A job's output says which attempt made it.
import { setTimeout as sleep } from "node:timers/promises";
import { PgBoss } from "pg-boss";

const QUEUE = "orders";
const JOB = "00000000-0000-4000-8000-000000000007";

async function handle([job]) {
  console.log(`working on attempt ${job.retryCount}`);
  await sleep(10_000);
  return { attempt: job.retryCount };
}

// Expiry is noticed only as often as the queue is supervised, so the two are shortened together.
const boss = new PgBoss({
  connectionString: process.env.DATABASE_URL,
  superviseIntervalSeconds: 5,
  monitorIntervalSeconds: 5,
  schedule: false,
  registerInstance: false, // it would send real figures of memory and processor use, and runs would not repeat
});
boss.on("error", (error) => console.error(error.message));
await boss.start();
await boss.createQueue(QUEUE, { expireInSeconds: 15 });
await boss.send(QUEUE, {}, { id: JOB });
await boss.work(QUEUE, { includeMetadata: true }, handle);

let state;
do {
  await sleep(15_000);
  ({ state } = await boss.getJobById(QUEUE, JOB));
} while (state !== "completed" && state !== "failed");
await boss.stop();
