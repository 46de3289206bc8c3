// Input past each stated limit, with every process of ours under a cap on its memory.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { shown } from "./figures.ts";
import { StandIn } from "./standin.ts";
import { memoryOf, Relay } from "./strain.ts";
import { binary, User } from "./user.ts";

const CAP = [`--data=${256 << 20}`, binary];
const MIB = 1 << 20;
const list = (bytes: number) => `[${"0,".repeat(bytes / 2)}0]`;
const nest = (levels: number) => "[".repeat(levels) + "]".repeat(levels);
const search = (id: number, query: string) =>
  `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"search_world","arguments":{"query":${query}}}}`;

test("each limit is refused, and the hub goes on", async (t) => {
  const foundry = await StandIn.start();
  const relay = new Relay(foundry.port);
  const user = new User(await relay.listen());
  const env = { ...user.env, PATH: process.env.PATH };
  const run = (input: string, ...words: string[]) => {
    const { stdout, stderr } = spawnSync("prlimit", [...CAP, ...words], { env, input, encoding: "utf8" });
    return stdout + stderr;
  };
  // The hub inherits the cap.
  const { pid, socket } = JSON.parse(run("", "--demo", "hub", "start", "--json"));
  const server = spawn("prlimit", [...CAP, "--demo", "serve", "mcp"], { env, stdio: ["pipe", "pipe", "ignore"] });
  t.after(() => Promise.all([server.kill(), user.leave(), foundry.kill()]));
  const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
  const overStdio = async (line: string) => {
    server.stdin.write(`${line}\n`);
    return String((await lines.next()).value);
  };
  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "limits", version: "1" } };
  await overStdio(JSON.stringify({ jsonrpc: "2.0", id: 0, method: "initialize", params: hello }));
  const { endpoint, token } = await user.serveHttp("--demo");
  const overHttp = async (body: string) => {
    const accepts = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };
    const headers = { ...accepts, Authorization: `Bearer ${token}` };
    return (await fetch(endpoint, { method: "POST", headers, body })).text();
  };
  const overLink = (line: string) =>
    new Promise<string>((resolve) => {
      const link = connect(socket).on("error", () => {});
      link.once("data", (bytes) => resolve(String(link.destroy() && bytes))).write(`${line}\n`);
    });

  async function refused(what: string, cause: RegExp, input: string, send: (input: string) => unknown) {
    const start = performance.now();
    assert.match(String(await send(input)).slice(0, 1000), cause, what);
    t.diagnostic(`${what}: ${shown(performance.now() - start)} ms`);
    assert.match(await overStdio(search(1, '"dragon"')), /Cinder Dragon/, what);
  }

  const asCommand = (input: string) => run(input, "--demo", "call", "search_world", "-");
  const onLink = (params: string) => `{"id":1,"method":"call","params":{"name":"x","arguments":{"a":${params}}}}`;
  await refused("stdio, 15 MiB", /"id":2,.*over 1 MiB/, search(2, list(15 * MIB)), overStdio);
  await refused("stdio, 300 MiB", /"id":2,.*over 1 MiB/, search(2, list(300 * MIB)), overStdio);
  await refused("stdio, just under 1 MiB", /over 256 KiB/, search(2, list(MIB - 1000)), overStdio);
  await refused("stdio, 100,000 levels", /"id":2,.*nested/, search(2, nest(100_000)), overStdio);
  await refused("HTTP, 15 MiB", /over 1 MiB/, search(2, list(15 * MIB)), overHttp);
  await refused("HTTP, 100,000 levels", /recursion limit/, search(2, nest(100_000)), overHttp);
  await refused("a command, 300 MiB", /over 1 MiB/, `{"query":${list(300 * MIB)}}`, asCommand);
  await refused("a command, 100,000 levels", /recursion limit/, `{"query":${nest(100_000)}}`, asCommand);
  await refused("the link, 300 MiB", /over 16 MiB/, onLink(list(300 * MIB)), overLink);
  await refused("the link, a call of 15 MiB", /over 1 MiB/, onLink(list(15 * MIB)), overLink);

  // A WebSocket frame of over 64 KiB has its length in eight bytes.
  relay.alter = (bytes) => {
    if (bytes[0] === 0x81 && bytes[1] === 127) bytes.writeBigUInt64BE(2n << 30n, 2);
    return bytes;
  };
  const client = await user.connect("auto");
  await assert.rejects(client.callTool({ name: "search_world", arguments: { query: "x".repeat(20 * MIB) } }), /1 MiB/);
  await refused("a world of 2 GiB", /larger than 1024 MiB/, "get_users", async (name) =>
    JSON.stringify(await client.callTool({ name })),
  );

  const CALLS = 100_000;
  user.setPolicy("[tool.search_world]\ncalls_per_minute = 60");
  const [start, flood] = [performance.now(), Array.from({ length: CALLS }, (_, n) => search(n + 10, '"dragon"'))];
  let [answered, next] = [0, await overStdio(flood.join("\n"))];
  for (let n = 1; ; n++) {
    if (next.includes("Cinder Dragon")) answered++;
    else assert.match(next, /60 calls per minute/);
    if (n === CALLS) break;
    next = String((await lines.next()).value);
  }
  t.diagnostic(`${CALLS} calls at once, of which 60 are allowed: ${shown(performance.now() - start)} ms`);
  assert.deepEqual([answered, user.hub().pid], [60, pid]);
  t.diagnostic(`peak MiB: the hub ${shown(memoryOf(pid, "VmHWM"))}, stdio ${shown(memoryOf(server.pid, "VmHWM"))}`);
});
