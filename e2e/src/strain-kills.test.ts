// The hub, Foundry and a provider are killed at random, under clients that keep calling.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Sheet } from "./answers.ts";
import { Editor } from "./editor.ts";
import { cardOf, Example } from "./example.ts";
import { median, shown } from "./figures.ts";
import { StandIn } from "./standin.ts";
import { attempt, isFull, seeded } from "./strain.ts";
import { eventually, User } from "./user.ts";

const KILLS = isFull ? 150 : 9;

test("each answer is right or an error with a next step, and no write happens twice", async (t) => {
  let foundry = await StandIn.start();
  const user = new User(foundry.url);
  user.env.FOUNDRY_WRITE_ENABLED = "true";
  const gm = JSON.parse(user.run("foundry", "users", "--json")).users[0].id;
  let [editor, provider] = [await Editor.join(foundry.url, gm), new Example("Rust", user)];
  let isOver = false;
  t.after(() => Promise.all([editor.close(), provider.kill().then(() => user.leave()), foundry.kill()]));
  await eventually(() => cardOf(user)?.connected === true);
  user.run("providers", "enable", "hello", "--fingerprint", cardOf(user)?.fingerprint ?? "");

  const tally = { answers: 0, errors: 0, writes: 0, unknown: 0 };
  /** By text: whether the client was told that it happened. This server has had all of them. */
  let told = new Map<string, boolean>();
  const lastRight = { read: 0, write: 0, provider: 0 };

  async function work(name: string, kind: keyof typeof lastRight) {
    const client = await user.connect("auto");
    for (let n = 0; !isOver; await sleep(5), n++) {
      const [word, ledger, asked] = [`${name}-${n}-`, told, performance.now()];
      const { answer, text } = await {
        read: () => attempt<Sheet>(client, "get_actor_details", { actorId: "Goblin" }),
        write: () => attempt<Sheet>(client, "send_chat_message", { content: word }),
        provider: () => attempt<Sheet>(client, "hello_greet", { name: word }),
      }[kind]();
      tally[answer ? "answers" : "errors"]++;
      if (!answer) assert.match(text, /\nhint: /);
      else if (kind === "read") assert.deepEqual([answer.name, answer.hp.max], ["Goblin", 7]);
      else if (kind === "provider") assert.ok(text.includes(word), text);
      if (answer && !answer.stale) lastRight[kind] = asked;
      if (kind !== "write") continue;
      const isUnknown = !answer && /unknown|not known/.test(text);
      tally.writes += Number(Boolean(answer));
      tally.unknown += Number(isUnknown);
      if (!isUnknown) ledger.set(word, Boolean(answer));
    }
  }

  async function audit() {
    const claims = [...told];
    const messages = await editor.modify<{ content: string }>("ChatMessage", "get", { query: {} });
    const said = messages.flatMap(({ content }) => content.match(/writer\d-\d+-/) ?? []);
    const distinct = new Set(said);
    assert.equal(distinct.size, said.length, "a write happened twice");
    for (const [word, happened] of claims) assert.equal(distinct.has(word), happened, word);
  }

  const killers = {
    hub: async () => process.kill(user.hub().pid, "SIGKILL"),
    provider: async () => {
      await provider.kill();
      provider = new Example("Rust", user);
    },
    // A restarted stand-in has forgotten its edits.
    Foundry: async () => {
      await audit();
      await foundry.kill();
      told = new Map();
      editor.close();
      foundry = await StandIn.start({ port: foundry.port });
      editor = await Editor.join(foundry.url, gm);
    },
  };
  const recoveries = { hub: [] as number[], provider: [] as number[], Foundry: [] as number[] };
  async function kill() {
    const [random, victims] = [seeded(10), Object.keys(killers) as (keyof typeof killers)[]];
    for (let n = 0; n < KILLS; n++) {
      await sleep(random(300));
      // Each is killed at least once.
      const victim = victims[n < 3 ? n : random(3)] ?? "hub";
      await killers[victim]();
      // One in three comes while the last is still being mended.
      if (n >= 3 && random(3) === 0) continue;
      const since = performance.now();
      await eventually(() => Object.values(lastRight).every((at) => at > since));
      recoveries[victim].push(performance.now() - since);
    }
  }

  const workers = [1, 2].flatMap((n) => [work(`writer${n}`, "write"), work("", "read"), work(`name${n}`, "provider")]);
  await Promise.all([kill().finally(() => (isOver = true)), ...workers]);
  await audit();
  t.diagnostic(JSON.stringify({ kills: KILLS, ...tally }));
  for (const [victim, times] of Object.entries(recoveries))
    t.diagnostic(`all well after the ${victim}, ms: median ${shown(median(times))}, most ${shown(Math.max(...times))}`);
});
