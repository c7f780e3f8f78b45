// A library that asks, when it is used, which script was started.
"use strict";

require("node:fs").appendFileSync(process.env.LOADS, "main\n");
Object.defineProperty(exports, "value", { get: () => require.main?.filename });
