// A BullMQ worker that shuts down gracefully, as its guide has it. Its job outlasts the lock, which BullMQ renews.
const { setTimeout: sleep } = require("node:timers/promises");
const { Queue, Worker } = require("bullmq");

const connection = { host: process.env.REDIS_HOST, port: Number(process.env.REDIS_PORT) };
const report = (error) => console.error(error.message);

async function handle(job) {
  console.log(`working on ${job.id}`);
  await sleep(25_000);
  console.log(`done with ${job.id}`);
}

async function main() {
  const queue = new Queue("orders", { connection });
  queue.on("error", report);
  await queue.add("reprice", {}, { jobId: "order-7" });
  await queue.close();

  const worker = new Worker("orders", handle, { connection, lockDuration: 5000, stalledInterval: 5000 });
  worker.on("error", report);
  process.once("SIGTERM", async () => {
    await worker.close();
    process.exit(0);
  });
}

main();
