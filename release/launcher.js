#!/usr/bin/env node
// For npx: runs the binary that npm has installed for this platform.
const { spawn } = require("node:child_process");

const name = `gamewarden-${process.platform}-${process.arch}`;

/** @param {unknown} cause */
function fail(cause) {
  console.error(`error: Cannot run ${name}: ${String(cause).split("\n")[0]}`);
  console.error("hint: Install again with optional dependencies, or build Gamewarden with cargo.");
  process.exit(1);
}

try {
  const binary = require.resolve(`${name}/gamewarden${process.platform === "win32" ? ".exe" : ""}`);
  const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
  child.on("error", fail).on("exit", (code) => process.exit(code ?? 1));
  process.on("SIGINT", (signal) => child.kill(signal)).on("SIGTERM", (signal) => child.kill(signal));
} catch (error) {
  fail(error);
}
