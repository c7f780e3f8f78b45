// What a --require flag names runs in each life, on the simulated clock.
"use strict";

console.log("preloaded on", new Date().toISOString().slice(0, 10));
