// A dead network, a full disk, and two versions. `cargo test faults` has damaged files.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { Sheet } from "./answers.ts";
import { Editor } from "./editor.ts";
import { shown } from "./figures.ts";
import { StandIn } from "./standin.ts";
import { attempt, Relay } from "./strain.ts";
import { binary, call, eventually, User } from "./user.ts";

test("a half-open socket is noticed, and what it hid is caught up", async (t) => {
  const foundry = await StandIn.start();
  const relay = new Relay(foundry.port);
  const user = new User(await relay.listen());
  user.env.FOUNDRY_WRITE_ENABLED = "true";
  const client = await user.connect("auto");
  const [gm] = (await call<{ users: { id: string }[] }>(client, "get_users")).users;
  const editor = await Editor.join(foundry.url, gm?.id ?? "");
  t.after(() => Promise.all([editor.close(), user.leave(), foundry.kill()]));
  const ogre = () => call<Sheet>(client, "get_actor_details", { actorId: "Ogre" });
  const { id } = await ogre();

  relay.sever();
  const severed = performance.now();
  const since = () => shown((performance.now() - severed) / 1000);
  await editor.modify("Actor", "update", { updates: [{ _id: id, "system.attributes.hp.value": 30 }] });
  const writing = attempt(client, "apply_damage", { actorId: id, amount: 1 });
  await eventually(async () => {
    const { stale, hp } = await ogre();
    return Boolean(stale) || hp.value === 30;
  });
  t.diagnostic(`answers no longer pass for current after ${since()} s`);
  await eventually(async () => (await ogre()).hp.value === 30);
  t.diagnostic(`caught up after ${since()} s`);
  const { answer, text } = await writing;
  assert.deepEqual([answer, await editor.hp("Ogre")], [undefined, 30], text);
});

test("doctor blames the socket when only that is silent", async (t) => {
  const foundry = await StandIn.start();
  const user = new User(foundry.url);
  t.after(() => Promise.all([user.leave(), foundry.kill()]));
  Object.assign(user.env, { FOUNDRY_SOCKET_PATH: "/none/", FOUNDRY_TIMEOUT: "900" });
  assert.throws(() => user.run("doctor"), /Failed: Foundry socket\./);
});

test("a full disk stops writes before they happen, and loses nothing", () => {
  const script = join(import.meta.dirname, "full-disk.ts");
  const ran = spawnSync("unshare", ["--map-root-user", "--mount", process.execPath, script], { encoding: "utf8" });
  assert.equal(ran.status, 0, ran.stderr);
});

// OLDER may name a binary of an earlier release.
test("an older and a newer binary share one hub, which becomes the newer when it is idle", async (t) => {
  const user = new User();
  t.after(() => user.leave());
  const older = join(user.home, "older");
  copyFileSync(process.env.OLDER ?? binary, older);
  utimesSync(older, 1000, 1000);
  const run = (program: string, ...words: string[]) =>
    execFileSync(program, ["--demo", ...words], { env: user.env, encoding: "utf8" });
  user.setPolicy('[capability."foundry.write"]\nmode = "allow"');
  const client = await user.connectOver(new StdioClientTransport({ ...user.server("--demo"), command: older }), "auto");
  await call(client, "send_chat_message", { content: "from before" });
  const first = JSON.parse(run(older, "hub", "status", "--json")).pid;

  assert.match(run(binary, "foundry", "chat"), /from before/);
  assert.equal(user.hub().pid, first);
  await client.close();
  await eventually(() => user.hub().pid !== first);
  const second = user.hub().pid;
  for (const program of [older, binary, older]) assert.match(run(program, "activity"), /from before/);
  assert.equal(user.hub().pid, second);
});
