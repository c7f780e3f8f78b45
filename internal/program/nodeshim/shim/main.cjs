// The shim for Node, which --require loads before anything else. It speaks docs/process-protocol.md, and runs one life
// of the program after another in the same OS process.
"use strict";

const { setImmediate } = require("node:timers");
const activity = require("./activity.cjs");
const beginning = require("./beginning.cjs");
const builtins = require("./builtins.cjs");
const clocks = require("./clocks.cjs");
const { die, hear, say, setDirectory, textOf } = require("./control.cjs");
const exit = require("./exit.cjs");
const fetch = require("./fetch.cjs");
const files = require("./files.cjs");
const garbage = require("./garbage.cjs");
const identity = require("./identity.cjs");
const life = require("./life.cjs");
const libraries = require("./libraries.cjs");
const modules = require("./modules.cjs");
const names = require("./names.cjs");
const { preload } = require("./preload.cjs");
const random = require("./random.cjs");
const refusals = require("./refusals.cjs");
const scopes = require("./scopes.cjs");
const sockets = require("./sockets.cjs");
const threadpool = require("./threadpool.cjs");
const timers = require("./timers.cjs");

/** Node never frees some of what a life leaves, so a process that has grown to this many bytes is replaced. */
const MAX_MEMORY = 600e6;
/** What is left of a life gets this many turns of the event loop to come to rest. */
const MAX_TURNS_AFTER_LIFE = 200;

/** Counts the lives that have ended. */
let ended = 0;
let hasStarted = false;

/** Takes simrun's messages until one gives the process something to do. */
function listen() {
  for (;;) {
    const [verb, ...words] = hear();
    switch (verb) {
      case "dir":
        setDirectory(textOf(words));
        break;
      case "preload":
        preload(words);
        return whenIdle(becomeReady);
      case "start":
        random.seed(BigInt(words[0]));
        life.isRunning = true;
        life.pid = Number(words[1]);
        life.address = words[2];
        life.hostname = textOf(words.slice(3));
        break;
      case "signal":
        setImmediate(exit.deliverSignal, Number(words[0]));
        break;
      case "step":
        clocks.set(BigInt(words[0]), BigInt(words[1]));
        return step();
      case "end":
        return cleanUp();
      default:
        die();
    }
  }
}

/** The program's code runs only in callbacks of its own, so that what it throws never passes through the shim's. */
function step() {
  if (!hasStarted) {
    hasStarted = true;
    clocks.markOrigin();
    setImmediate(modules.startProgram);
  }
  sockets.finishDials();
  if (timers.areDue()) setImmediate(timers.runDue);
  whenIdle(() => finishStep(false));
}

/** @param {() => void} idle  is not called if the life ends first */
function whenIdle(idle) {
  const endedBefore = ended;
  activity.settle(idle, () => ended === endedBefore);
}

/** @param {boolean} hasAnnouncedExit */
function finishStep(hasAnnouncedExit) {
  refusals.checkThreads();
  if (timers.areDue()) { // one of them has thrown
    step();
  } else if (timers.keepProcessAlive() || sockets.keepProcessAlive()) {
    const next = timers.next();
    say(next === Infinity ? "idle never" : `idle ${Math.ceil(next)}000000`);
    listen();
  } else {
    setImmediate(hasAnnouncedExit ? exit.exitIdle : exit.announceIdle);
    whenIdle(() => finishStep(true));
  }
}

/** @param {number} code */
function endLife(code) {
  if (!life.isRunning) return;
  sockets.reset();
  say(`exit ${code}`);
  listen();
}

/** Cuts the life off from the world, lets what is left of it run out, and then forgets it. */
function cleanUp() {
  life.isRunning = false;
  life.isFirst = false;
  ended++;
  hasStarted = false;
  setDirectory("/dev/null");
  sockets.reset();
  if (life.isLast || files.areOpen() || process.memoryUsage.rss() > MAX_MEMORY) die();
  activity.settle(becomeReady, turns => turns < MAX_TURNS_AFTER_LIFE || die());
}

function becomeReady() {
  try {
    for (const part of [builtins, activity, beginning, clocks, exit, fetch, garbage, modules, libraries, names, timers]) {
      part.reset();
    }
  } catch {
    die();
  }
  if (life.isLast || files.areOpen()) die();
  say("ready");
  listen();
}

for (const part of [clocks, timers, random, identity, names, sockets, garbage, fetch, refusals]) part.install();
for (const part of [modules, beginning, libraries, scopes]) part.install();
exit.install(endLife);
activity.install();
threadpool.install();
builtins.install();
whenIdle(() => {
  files.noteNodesOwn();
  listen();
});
