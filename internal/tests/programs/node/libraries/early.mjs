#!/usr/bin/env node
// Runs between two static imports. A life that follows a crash has other settings than any life in a run with no fault.
import { existsSync } from "node:fs";

if (existsSync(`${process.env.TMPDIR}/started`)) process.env.SETTING = "early";
