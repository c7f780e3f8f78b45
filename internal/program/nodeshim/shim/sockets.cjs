// TCP, as Unix sockets that lead to simrun. Only the native handle beneath node:net is replaced, so TLS, HTTP and
// HTTP/2 run unchanged on top of it.
"use strict";

const { AsyncResource } = require("node:async_hooks");
const { readSync, rmSync, writeSync } = require("node:fs");
const { setImmediate } = require("node:timers");
const { say } = require("./control.cjs");
const { binding, internal, replace } = require("./internals.cjs");
const life = require("./life.cjs");
const { nameOf } = require("./names.cjs");

/**
 * @typedef {import("./internals.cjs").Pipe} Pipe
 * @typedef {import("./internals.cjs").Request} Request
 * @typedef {{address: string, port: number}} Endpoint
 */

const DIAL_PATH = "/proc/self/fd/4/.dial";
const PORT_PATH = "/proc/self/fd/4/.port-";
const FIRST_EPHEMERAL_PORT = 32768;

const { Pipe, PipeConnectWrap, constants } = binding("pipe_wrap");
const { UV_EADDRINUSE, UV_ECONNREFUSED } = binding("uv");
const { owner_symbol: owner } = internal("internal/async_hooks").symbols;
const { bind, close, connect, listen } = Pipe.prototype;

/** @type {Set<Pipe>} */
const open = new Set();
/** The dials that simrun has not answered, each with the function that takes its status.
 * @type {Map<Pipe, (status: number) => void>} */
const dialing = new Map();
/** @type {Map<number, Pipe>} */
const listeners = new Map();
let nextPort = FIRST_EPHEMERAL_PORT;

/**
 * Connects at once, as a Unix socket can, and calls back from the event loop.
 * @param {Pipe} handle
 * @param {string} path
 * @param {(status: number) => void} connected
 */
function connectTo(handle, path, connected) {
  open.add(handle);
  const request = new PipeConnectWrap();
  request.oncomplete = status => connected(Number(status));
  return connect.call(handle, request, path);
}

/**
 * @param {Pipe} handle
 * @param {Request} request
 * @returns {(status: number) => void}
 */
function completion(handle, request) {
  return AsyncResource.bind(status => request.oncomplete(status, handle, request, true, true));
}

/**
 * @param {Pipe} handle
 * @param {Request} request
 * @param {string} address
 */
function dial(handle, request, address) {
  if (!life.isRunning) return 0;
  const status = connectTo(handle, DIAL_PATH, () => {});
  if (status === 0) {
    dialing.set(handle, completion(handle, request));
    say(`dial ${address}`);
  }
  return status;
}

/**
 * Takes the byte with which simrun accepts a dial, before TLS or the program can see it.
 * @param {Pipe} handle
 * @returns {number | undefined} the dial's status, if it has been answered
 */
function readAnswer(handle) {
  try {
    return readSync(handle.fd, Buffer.alloc(1)) === 1 ? 0 : UV_ECONNREFUSED;
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code === "EAGAIN" ? undefined : UV_ECONNREFUSED;
  }
}

function finishDials() {
  for (const [handle, complete] of dialing) {
    const status = readAnswer(handle);
    if (status === undefined) continue;
    dialing.delete(handle);
    setImmediate(complete, status);
  }
}

/**
 * @param {object} result
 * @param {Endpoint | undefined} endpoint
 */
function describe(result, endpoint) {
  Object.assign(result, endpoint, { family: endpoint?.address.includes(":") ? "IPv6" : "IPv4" });
  return 0;
}

/** @type {new (type: number) => Omit<Pipe, "bind" | "connect" | "listen">} */
const Stream = Pipe;

class TCP extends Stream {
  /** @type {Endpoint | undefined} */
  local;
  /** @type {Endpoint | undefined} */
  remote;

  /** @param {number} type */
  constructor(type) {
    super(type === binding("tcp_wrap").constants.SERVER ? constants.SERVER : constants.SOCKET);
  }

  /** This handle, for the methods of Pipe that it overrides. */
  get pipe() {
    return /** @type {Pipe} */ (/** @type {unknown} */ (this));
  }

  /**
   * @param {Request} request
   * @param {string} address
   * @param {number} port
   */
  connect(request, address, port) {
    const host = nameOf(address);
    this.local ??= { address: host === "localhost" ? "127.0.0.1" : life.address, port: nextPort++ };
    this.remote = { address, port };
    const isOwnPort = listeners.has(port) && (host === "localhost" || address === life.address);
    if (!isOwnPort) return dial(this.pipe, request, `${host}:${port}`);
    const status = connectTo(this.pipe, PORT_PATH + port, completion(this.pipe, request));
    writeSync(this.fd, Uint8Array.from(this.local.address.split("."), Number));
    return status;
  }

  /**
   * @param {string} address
   * @param {number} port
   */
  bind(address, port) {
    this.local = { address, port: port || nextPort++ };
    return 0;
  }

  /** @param {number} backlog */
  listen(backlog) {
    const port = Number(this.local?.port);
    if (listeners.has(port)) return UV_EADDRINUSE;
    if (!life.isRunning) return 0;
    const accepted = this.pipe.onconnection;
    this.pipe.onconnection = (status, client) => accepted.call(this, status, client && this.adopt(client));
    rmSync(PORT_PATH + port, { force: true }); // an earlier life may have left it
    open.add(this.pipe);
    listeners.set(port, this.pipe);
    say(`listen ${port}`);
    return bind.call(this, PORT_PATH + port) || listen.call(this, backlog);
  }

  /**
   * Makes a TCP handle of an accepted connection, whose first four bytes are its peer's address.
   * @param {Pipe} client
   */
  adopt(client) {
    const peer = Buffer.alloc(4);
    readSync(client.fd, peer);
    open.add(client);
    Object.setPrototypeOf(client, TCP.prototype);
    return Object.assign(client, { local: this.local, remote: { address: peer.join("."), port: nextPort++ } });
  }

  /** @param {object} result */
  getsockname(result) {
    return describe(result, this.local);
  }

  /** @param {object} result */
  getpeername(result) {
    return describe(result, this.remote);
  }

  /** @param {() => void} closed */
  reset(closed) {
    this.close(closed);
    return 0;
  }
}

/** @param {Pipe} handle */
function forget(handle) {
  open.delete(handle);
  dialing.delete(handle);
  for (const [port, listener] of listeners) {
    if (listener === handle) listeners.delete(port);
  }
}

function install() {
  new Pipe(constants.SOCKET).close(); // with its first socket libuv opens a spare descriptor, which no life is to own
  replace(TCP.prototype, { bind6: TCP.prototype.bind, connect6: TCP.prototype.connect });
  for (const option of ["setKeepAlive", "setNoDelay", "setTypeOfService", "getTypeOfService"]) {
    replace(TCP.prototype, { [option]: () => 0 });
  }
  replace(binding("tcp_wrap"), { TCP });
  replace(Pipe.prototype, {
    /** @type {(this: Pipe, request: Request, path: string) => number} */
    connect(request, path) {
      return dial(this, request, `unix://${path}`);
    },
    /** @type {(this: Pipe, backlog: number) => number} */
    listen(backlog) {
      open.add(this);
      return listen.call(this, backlog);
    },
    /** @type {(this: Pipe, closed?: () => void) => void} */
    close(closed) {
      forget(this);
      close.call(this, closed);
    },
  });
}

function keepProcessAlive() {
  for (const handle of open) {
    /** @type {{_readableState?: {ended: boolean}, writableLength?: number} | undefined} */
    const socket = Reflect.get(handle, owner);
    const isFinished = socket?._readableState?.ended && !socket.writableLength;
    if (handle.hasRef() && !isFinished) return true;
  }
  return false;
}

/** Closes every socket as the kernel does when a process ends, with no word to the program. */
function reset() {
  for (const handle of open) close.call(handle);
  open.clear();
  dialing.clear();
  listeners.clear();
  nextPort = FIRST_EPHEMERAL_PORT;
}

module.exports = { finishDials, install, keepProcessAlive, reset };
