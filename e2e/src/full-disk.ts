// Fills the disk under a home folder. It mounts one, so it runs under `unshare --map-root-user --mount`.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Editor } from "./editor.ts";
import { StandIn } from "./standin.ts";
import { attempt } from "./strain.ts";
import { call, User } from "./user.ts";

const foundry = await StandIn.start();
const user = new User(foundry.url);
execFileSync("mount", ["-t", "tmpfs", "-o", "size=8m,mode=700", "small", user.home]);
const [ballast, policy] = [join(user.home, "ballast"), join(user.home, "policy.toml")];
/** Again and again, since the hub frees room as it empties its write-ahead logs, and as it ends. */
async function fill() {
  for (let calm = 0; calm < 3; await sleep(100)) {
    const isLogged = ["gamewarden", "jobs"].some(
      (name) => statSync(join(user.home, `${name}.db-wal`), { throwIfNoEntry: false })?.size,
    );
    if (!isLogged) assert.throws(() => appendFileSync(ballast, Buffer.alloc(16 << 20)), /ENOSPC/);
    calm = isLogged ? 0 : calm + 1;
  }
}
try {
  user.run("policy", "set", "foundry.write", "allow");
  const [rules, client] = [readFileSync(policy, "utf8"), await user.connect("auto")];
  const editor = await Editor.beside(user, foundry.url);
  const blow = { actorId: "Ogre", amount: 1 };
  const job = { name: "rest", steps: [{ tool: "wait", args: { seconds: 0 } }] };
  await call(client, "apply_damage", blow);
  await call(client, "start_job", job);
  const { pid } = user.hub();

  await fill();
  assert.match((await attempt(client, "apply_damage", blow)).text, /Nothing was done.*disk is full/);
  assert.match((await attempt(client, "start_job", job)).text, /disk is full/);
  assert.throws(() => user.run("policy", "set", "foundry.write", "deny"), /No space left/);
  assert.match((await call(client, "search_compendium", { query: "fireball" })).asText, /Fireball/);
  assert.deepEqual([await editor.hp("Ogre"), readFileSync(policy, "utf8"), user.hub().pid], [58, rules, pid]);

  rmSync(ballast);
  await call(client, "undo");
  assert.equal(await editor.hp("Ogre"), 59);
  assert.match(user.run("activity", "--tool", "search_compendium"), /fireball/);
  assert.equal(JSON.parse(user.run("jobs", "list", "--json")).jobs.length, 1);

  await client.close();
  user.run("hub", "stop");
  await fill();
  assert.throws(() => user.run("foundry", "users"), /No space left[\s\S]*Make room/);
  rmSync(ballast);
  assert.match(user.run("activity", "--kind", "write"), /apply_damage/);
  editor.close();
} finally {
  user.run("hub", "stop");
  await foundry.kill();
  execFileSync("umount", ["--lazy", user.home]);
  await user.leave();
}
