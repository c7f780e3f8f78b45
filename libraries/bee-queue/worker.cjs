// A Bee-Queue worker, as its README has it. It saves a job, processes jobs, and checks for stalled ones.
const { setTimeout: sleep } = require("node:timers/promises");
const Queue = require("bee-queue");

const report = (error) => console.error(error.message);

async function main() {
  const queue = new Queue("orders", { redis: { url: process.env.REDIS_URL } });
  queue.on("error", report);
  await queue.createJob({}).setId("order-7").save();
  queue.process(() => sleep(8000));
  queue.checkStalledJobs(5000, (error) => error && report(error));
  while ((await queue.checkHealth()).succeeded === 0) await sleep(10_000);
  await queue.close();
}

main();
