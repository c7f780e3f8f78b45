// What a process is told about itself and its machine.
"use strict";

const os = require("node:os");
const { replace } = require("./internals.cjs");
const life = require("./life.cjs");

/**
 * @param {string} address
 * @param {boolean} internal
 */
function networkInterface(address, internal) {
  return [{ address, netmask: "255.0.0.0", family: "IPv4", mac: "00:00:00:00:00:00", internal, cidr: `${address}/8` }];
}

function presentLife() {
  life.isNeeded = true;
  return life;
}

function install() {
  replace(process, {
    get pid() {
      return presentLife().pid;
    },
    ppid: 1,
  });
  replace(os, {
    availableParallelism: () => 4,
    hostname: () => presentLife().hostname,
    networkInterfaces: () => ({
      lo: networkInterface("127.0.0.1", true),
      eth0: networkInterface(presentLife().address, false),
    }),
  });
}

module.exports = { install };
