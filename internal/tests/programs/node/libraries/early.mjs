#!/usr/bin/env node
// Runs between two static imports. A life that follows a crash has other settings than any life in a run with no fault.
import { setDefaultResultOrder } from "node:dns";
import { existsSync } from "node:fs";

export const setting = existsSync(`${process.env.TMPDIR}/started`) && process.argv[2];
if (setting === "environment") process.env.SETTING = "early";
if (setting === "dns") setDefaultResultOrder("ipv4first");
