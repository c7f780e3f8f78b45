// The counter in etcd, on grpc-js, with no lock.
"use strict";

const { promisify } = require("node:util");
const grpc = require("@grpc/grpc-js");
const { loadSync } = require("@grpc/proto-loader");
const runTasks = require("./counter.cjs");

const { KV } = grpc.loadPackageDefinition(loadSync(`${__dirname}/etcd.proto`, { longs: Number })).etcdserverpb;
const client = new KV(process.env.STORE, grpc.credentials.createInsecure());
const key = Buffer.from("counter/7");

function call(method, request) {
  return promisify(client[method]).call(client, request, { deadline: Date.now() + 20_000 });
}

runTasks({
  async read() {
    const { kvs: [found] = [] } = await call("range", { key });
    return { value: Number(found?.value ?? 0), version: found?.modRevision ?? 0 };
  },

  write(check, seen) {
    const compare = check === "version" ? [{ target: "MOD", key, modRevision: seen.version }] : [];
    return call("txn", { compare, success: [{ requestPut: { key, value: Buffer.from(`${seen.value + 1}`) } }] });
  },
}).then(() => client.close());
