import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Job, JobDetail } from "./answers.ts";
import { killJobs } from "./kills.ts";
import { StandIn } from "./standin.ts";
import { call, eventually, User } from "./user.ts";

test("kills of the hub lose no job and repeat no step", async (t) => {
  t.diagnostic(JSON.stringify(await killJobs(Number(process.env.KILLS ?? 8))));
});

test("a job outlives its client, and after a restart waits for the password that was not stored", async (t) => {
  const foundry = await StandIn.start();
  const user = new User(foundry.url);
  t.after(() => Promise.all([user.leave(), foundry.kill()]));
  const first = await user.connect("legacy");
  const steps = [{ tool: "wait", args: { seconds: 600 } }, { tool: "get_users" }];
  const { id } = await call<Job>(first, "start_job", { name: "Later", steps });
  await first.close();
  assert.equal(JSON.parse(user.run("hub", "status", "--json")).runningJobs, 1);
  user.run("hub", "stop");
  for (const file of readdirSync(user.home).filter((name) => name.startsWith("jobs.db"))) {
    assert.ok(!readFileSync(join(user.home, file), "latin1").includes('"password":"gm"'));
  }

  assert.match(user.run("--demo", "jobs", "list"), /"Later": paused, 0\/2 steps. The hub was stopped/);
  assert.match(user.run("--demo", "jobs", "update", id, "--action", "skip", "--resume"), /queued.*as Gamemaster/);
  user.env.FOUNDRY_PASSWORD = "typo";
  const guessed = await call<{ jobs: Job[] }>(await user.connect("auto"), "list_jobs");
  assert.ok(guessed.jobs.length === 0 && guessed.incomplete?.includes("not logged in"));
  assert.match(user.run("jobs", "list"), /queued/);
  user.env.FOUNDRY_PASSWORD = "gm";
  const player = await user.connect("auto", "--as-user", "Player");
  assert.deepEqual((await call<{ jobs: Job[] }>(player, "list_jobs")).jobs, []);
  const second = await user.connect("auto");
  await eventually(async () => (await call<JobDetail>(second, "get_job", { id })).job.state === "completed");
  assert.match(user.run("jobs", "get", "later"), /result: .*Gamemaster/);
});
