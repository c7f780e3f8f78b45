// Uses the libraries that its arguments name, and says so if it finds anything from an earlier life.
import { setTimeout as sleep } from "node:timers/promises";
import stateful from "stateful";

for (const name of process.argv.slice(2)) {
  const { value } = (await import(name)).default;
  console.log(name, value?.next?.().value ?? (value === Response ? "its own Response" : value));
}
for (const [name, next] of Object.entries(stateful.counters)) {
  if (await next() !== 1) console.log("leaked through", name);
}
await sleep(1000);
await fetch("http://api/work", { method: "POST", body: "{}", signal: AbortSignal.timeout(5000) }).catch(() => {});
