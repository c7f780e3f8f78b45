// Runs a Node worker under fencesim's simulator. Copy this file beside your code.
// docs/any-language.md is the guide, and defines the protocol that it speaks.
//
// Importing it takes over standard output, which carries the protocol. Whatever
// else is printed goes to standard error.
//
// Only a task's calls on `task` take virtual time. One that sets a real timer or
// starts a thread ends the search with an error. Run such code as a program
// (docs/programs.md), where timers are simulated.
import { AsyncLocalStorage, createHook } from "node:async_hooks";
import { writeSync } from "node:fs";
import { createInterface } from "node:readline";

const PROTOCOL = 1;

const write = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);
const send = (answer) => write(JSON.stringify(answer) + "\n");

// Tells a task's timers from others, such as a logger's.
const currentTask = new AsyncLocalStorage();

// One task's handle on the simulated world. Await each call before making the next.
class Task {
  #resume = null;

  constructor({ contract, targets, attempts, backoff }, { worker, resource, intent, now, lost }) {
    Object.assign(this, { contract, targets, attempts, backoff, worker, resource, intent, now, lost });
  }

  claim() { return this.#call({ call: "claim" }); }
  read(target) { return this.#call({ call: "read", target }); }
  async work() { return (await this.#call({ call: "work" })).write; }
  commit(value, target) { return this.#call({ call: "commit", value, target }); }
  reread(target) { return this.#call({ call: "reread", target }); }
  release() { return this.#call({ call: "release" }); }
  sleep(seconds) { return this.#call({ call: "sleep", seconds: Math.max(seconds, 0) }); }
  async choose(...options) { return (await this.#call({ call: "choose", options })).choice; }

  #call(call) {
    if (this.#resume) throw new Error(`${call.call}: the call before it was not awaited`);
    send(call);
    return new Promise((resolve) => { this.#resume = resolve; });
  }

  static resume(task, result) {
    const resume = task.#resume;
    [task.now, task.lost, task.#resume] = [result.now, result.lost, null];
    resume(result);
  }
}

// Names the last place in the user's code, alike on any machine.
function placeOf(error) {
  const places = String(error?.stack).match(/[^/\\\s(]+\.[cm]?[jt]s:\d+/g) ?? [];
  const place = places.find((p) => !p.startsWith("fencesim.mjs"));
  return place ? ` at ${place}` : "";
}

function report(error) {
  return { error: `${error?.name ?? "Error"}${placeOf(error)}: ${error?.message ?? error}` };
}

const OUTSIDE_VIRTUAL_TIME = { Timeout: "a timer", WORKER: "a thread" };

// Ends the search with no verdict. An exception could be caught, or be reported as a bug in the task.
function refuseRealTime(_id, type) {
  if (!Object.hasOwn(OUTSIDE_VIRTUAL_TIME, type) || !currentTask.getStore()) return;
  Error.stackTraceLimit = Infinity;
  const what = OUTSIDE_VIRTUAL_TIME[type] + placeOf(new Error());
  writeSync(2, `fencesim: ${what} is outside virtual time, so the verdict would not be about your code.\n`);
  writeSync(2, "Use task.sleep and task.now, or run the code as a program: see docs/programs.md.\n");
  process.exit(2);
}

// Calls the async function runTask(task) for each task. It returns the task's outcome.
export function serveWorker(runTask) {
  const tasks = new Map();
  let run;
  const handlers = {
    hello: ({ role }) => send(role === "worker" ? { protocol: PROTOCOL } : { error: `this program is a worker, not a ${role}` }),
    begin(message) {
      run = message;
      tasks.clear();
      send({ ok: true });
    },
    async start(message) {
      const task = new Task(run, message);
      tasks.set(message.task, task);
      try {
        send({ call: "finish", outcome: await currentTask.run(task, runTask, task) });
      } catch (error) {
        send(report(error));
      }
    },
    result: (message) => Task.resume(tasks.get(message.task), message),
    // The promise that a crashed task awaits never settles, so nothing more of it runs.
    abort(message) {
      tasks.delete(message.task);
      send({ ok: true });
    },
  };
  createHook({ init: refuseRealTime }).enable();
  createInterface({ input: process.stdin })
    .on("line", (line) => {
      const message = JSON.parse(line);
      handlers[message.type](message);
    })
    .on("close", () => process.exit());
}
