// Kills the hub at random points of running jobs, and holds what the jobs say against what the server has.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Job, JobDetail } from "./answers.ts";
import { Editor } from "./editor.ts";
import { StandIn } from "./standin.ts";
import { seeded } from "./strain.ts";
import { call, eventually, User } from "./user.ts";

const [JOBS_AT_ONCE, PAIRS] = [3, 20];
const LONGEST_LIFE_MS = 40;

/** Each message quotes the roll before it, so a result that was lost or rolled again would show. */
function stepsOf(name: string) {
  return Array.from({ length: PAIRS }, (_, n) => [
    { id: `roll${n}`, tool: "roll_dice", args: { formula: "1d1000" } },
    { id: `say${n}`, tool: "send_chat_message", args: { content: `${name} say${n} {{roll${n}.total}}` } },
  ]).flat();
}

export async function killJobs(kills: number) {
  const foundry = await StandIn.start();
  const user = new User(foundry.url);
  user.env.FOUNDRY_WRITE_ENABLED = "true";
  const [editor, client] = [await Editor.beside(user, foundry.url), await user.connect("auto")];
  const get = (id: string, more = {}) => call<JobDetail>(client, "get_job", { id, log_lines: 0, ...more });
  const said = async (name: string) =>
    (await editor.modify<{ content: string }>("ChatMessage", "get", { query: {} })).flatMap(
      ({ content }) => content.match(new RegExp(`${name} say\\d+ \\d+`)) ?? [],
    );
  const tally = { kills, jobs: 0, interrupted: 0, unknownAndDone: 0, unknownAndNotDone: 0 };
  const open = new Map<string, number>();

  async function verify(name: string) {
    const expected: string[] = [];
    for (let n = 0; n < PAIRS; n++) {
      const [roll] = (await get(name, { step: `roll${n}` })).steps;
      expected.push(`${name} say${n} ${roll?.result?.total}`);
    }
    assert.deepEqual((await said(name)).toSorted(), expected.toSorted());
    open.delete(name);
  }

  /** As a careful user would. */
  async function repair(name: string) {
    const { state, currentStep: step, progress } = (await get(name)).job;
    assert.ok(Number.parseInt(progress, 10) >= (open.get(name) ?? 0), "it went back");
    open.set(name, Number.parseInt(progress, 10));
    if (state === "completed") return verify(name);
    assert.equal(state, "paused");
    if (step?.state === "interrupted") tally.interrupted++;
    if (step?.state !== "unknown") return;
    assert.ok((await client.callTool({ name: "resume_job", arguments: { id: name } })).isError);
    const happened = (await said(name)).some((text) => text.includes(` ${step.id} `));
    tally[happened ? "unknownAndDone" : "unknownAndNotDone"]++;
    await call(client, "update_job", { id: name, action: happened ? "skip" : "retry" });
  }

  const resumeAll = () => Promise.all([...open.keys()].map((id) => call<Job>(client, "resume_job", { id })));
  try {
    const random = seeded(6);
    for (let kill = 0; kill < kills; kill++) {
      await call(client, "get_users");
      const { pid } = user.hub();
      await resumeAll();
      while (open.size < JOBS_AT_ONCE) {
        const name = `job${++tally.jobs}x`;
        await call(client, "start_job", { name, steps: stepsOf(name) });
        open.set(name, 0);
      }
      await sleep(random(LONGEST_LIFE_MS));
      process.kill(pid, "SIGKILL");
      await eventually(() => !JSON.parse(user.run("hub", "status", "--json")).running);
      await call(client, "get_users");
      for (const name of [...open.keys()]) await repair(name);
    }
    await resumeAll();
    for (const name of [...open.keys()]) {
      assert.equal((await get(name, { wait_seconds: 30 })).job.state, "completed");
      await verify(name);
    }
    return tally;
  } finally {
    await Promise.all([editor.close(), user.leave(), foundry.kill()]);
  }
}
