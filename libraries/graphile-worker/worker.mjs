// A Graphile Worker runner, as its docs have it for library mode. The jobs of one named queue must run in turn.
import { setTimeout as sleep } from "node:timers/promises";
import { run } from "graphile-worker";

async function reprice() {
  console.log("working on orders");
  await sleep(8000);
  console.log("done with orders");
}

const connectionString = process.env.DATABASE_URL;
const runner = await run({ connectionString, concurrency: 2, crontab: "", taskList: { reprice } });
await runner.addJob("reprice", {}, { queueName: "orders" });
await runner.promise;
