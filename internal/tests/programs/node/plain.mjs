// Does the thing that its argument names, with no library, and prints what it sees.
import { AsyncLocalStorage } from "node:async_hooks";
import crypto from "node:crypto";
import dns from "node:dns/promises";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import os from "node:os";
import { text } from "node:stream/consumers";
import { setInterval as every, setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import zlib from "node:zlib";

const began = Date.now();
const elapsed = () => `${Math.round((Date.now() - began) / 1000)}s`;

const behaviours = {
  async clocks() {
    const started = process.hrtime();
    for (let i = 0; i < 2; i++) {
      await sleep(10_000);
      const [seconds, nanoseconds] = process.hrtime(started);
      const monotonic = [performance.now() / 1000, process.uptime(), seconds + nanoseconds / 1e9];
      console.log("wall", elapsed(), "monotonic", monotonic.map(Math.round).join(" "));
    }
    console.log(new Date().getFullYear(), Date().slice(4, 15), new Intl.DateTimeFormat("en-US").format());
  },

  async timers() {
    setTimeout(() => console.log("an unreferenced timer fired"), 60_000).unref();
    clearTimeout(setTimeout(() => console.log("a cleared timer fired"), 1000));
    const storage = new AsyncLocalStorage();
    storage.run("context", () => setTimeout(() => console.log(storage.getStore(), elapsed()), 1000));
    const signal = AbortSignal.timeout(2000);
    await sleep(9000, null, { signal }).catch(error => console.log(error.cause.name, elapsed()));
    for await (const tick of every(3000, "tick")) {
      console.log(tick, elapsed());
      if (Date.now() - began > 7000) break;
    }
    process.once("beforeExit", () => setTimeout(() => console.log("one more", elapsed()), 1000));
    process.once("exit", code => console.log("exit", code, elapsed()));
  },

  async chance() {
    console.log(Math.random());
    console.log(crypto.randomBytes(8).toString("hex"));
    console.log((await promisify(crypto.randomBytes)(8)).toString("hex"));
    console.log(crypto.randomUUID());
    console.log(crypto.randomInt(2 ** 40));
    console.log(globalThis.crypto.randomUUID());
    console.log(globalThis.crypto.getRandomValues(new BigUint64Array(1))[0]);
    console.log(os.hostname(), process.pid);
  },

  async threadpool() {
    const finished = [];
    await Promise.all([
      promisify(crypto.pbkdf2)("password", "salt", 50_000, 16, "sha256").then(() => finished.push("slow hash")),
      fs.promises.stat(".").then(() => finished.push("stat")),
      promisify(zlib.gzip)("text").then(() => finished.push("gzip")),
      sleep(1).then(() => finished.push("timer")),
    ]);
    console.log(finished.join(", "));
  },

  async health() {
    const server = http.createServer((request, response) => response.end(`ok, ${request.socket.remoteAddress}`));
    await once(server.listen(8080), "listening");
    console.log(await (await fetch("http://localhost:8080/healthz")).text());
    console.log((await once(net.createServer().listen(8080), "error"))[0].code);
    server.close();
  },

  async network() {
    const [reply] = await once(https.request("https://api/work", { method: "POST" }).end(), "response");
    console.log((await text(reply)).trim(), elapsed());
    const { address } = await dns.lookup("api");
    await once(net.connect(443, address).setTimeout(2000), "timeout");
    console.log(address, "timed out", elapsed());
    console.log((await once(net.connect(9, "elsewhere"), "error"))[0].code);
    process.exit();
  },

  signals() {
    const timer = setInterval(() => {}, 10_000);
    process.on("SIGTERM", async name => {
      clearInterval(timer);
      await sleep(1000);
      console.log("stopping on", name);
    });
  },

  deaf() {
    setInterval(() => console.log("alive"), 25_000);
    process.on("exit", () => console.log("a signal runs no exit handler"));
  },

  exit() {
    const marker = `${os.tmpdir()}/marker`;
    if (fs.existsSync(marker)) return console.log("the marker is still there");
    fs.writeFileSync(marker, "");
    try {
      process.exit(3);
    } finally {
      console.log("this runs after the exit");
      fs.rmSync(marker, { force: true });
    }
  },
  exitCode: () => (process.exitCode = 4),
  throws: () => setTimeout(() => JSON.parse("{"), 1000),
  rejects: () => void Promise.reject(new Error("unhandled")),
  hangs: () => new Promise(() => {}),
  kills: () => process.kill(process.pid, "SIGTERM"),
};

await behaviours[process.argv[2]]();
