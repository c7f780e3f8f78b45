// A library that reads a setting of another as it loads. Under the name "plugin" it also changes that one.
"use strict";

const stateful = require("stateful");

exports.value = `${stateful.setting} ${process.env.SETTING}`;
exports.order = require("node:dns").getDefaultResultOrder();
if (__dirname.endsWith("plugin")) stateful.isPatched = true;
