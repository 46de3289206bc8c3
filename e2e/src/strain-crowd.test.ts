// Fifty clients read and write while the world changes a hundred times a second.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@modelcontextprotocol/client";
import type { Found, Named, Sheet } from "./answers.ts";
import { Editor } from "./editor.ts";
import { median, quantile, shown } from "./figures.ts";
import { StandIn } from "./standin.ts";
import { isFull, memoryOf, seeded } from "./strain.ts";
import { binary, call, eventually, User } from "./user.ts";

const [CLIENTS, OVER_HTTP, WATCHED] = [50, 10, 10];
const DURATION_MS = isFull ? 600_000 : 15_000;
const FULL_HP = 9_000_000;
const hpOf = (hp: number, max = hp) => ({ "system.attributes.hp": { value: hp, max } });

/** An actor and a journal that a game master keeps changing to the next number. */
interface Watched {
  actor: string;
  journal: string;
  page: string;
  sent: number;
  /** The highest number in any answer so far. */
  seen: number;
  /** When each number after `seen` was sent. */
  times: Map<number, number>;
}

async function furnish(editor: Editor) {
  const create = async <T = Named>(type: string, data: object) =>
    (await editor.modify<T>(type, "create", { data: [data] }))[0] as T;
  const actor = async (name: string, hp: number) =>
    (await create<{ _id: string }>("Actor", { name, type: "npc", ...hpOf(hp, FULL_HP) }))._id;
  const watched: Watched[] = [];
  for (let n = 0; n < WATCHED; n++) {
    const pages = [{ name: "Page", type: "text", text: { content: `<p>ledger${n}x 1</p>` } }];
    const made = await create<{ _id: string; pages: { _id: string }[] }>("JournalEntry", { name: `Book ${n}`, pages });
    const ids = { actor: await actor(`Watched ${n}`, 1), journal: made._id, page: made.pages[0]?._id ?? "" };
    watched.push({ ...ids, sent: 1, seen: 1, times: new Map() });
  }
  const own: string[] = [];
  for (let n = 0; n < CLIENTS; n++) own.push(await actor(`Own ${n}`, 1));
  return { watched, own, target: await actor("Target", FULL_HP) };
}

/** Asks for large answers without end, and reads none. */
function startSlowClient(user: User) {
  const child = spawn(binary, ["serve", "mcp"], { env: user.env, stdio: ["pipe", "pipe", "ignore"] });
  const line = (id: number, method: string, params: object) =>
    `${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`;
  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "slow", version: "1" } };
  const read = { name: "get_journal", arguments: { journalId: "Chapter 9: Combat" } };
  child.stdin.on("error", () => {}).write(line(0, "initialize", hello));
  child.stdin.write(Array.from({ length: 100_000 }, (_, n) => line(n + 1, "tools/call", read)).join(""));
  return child;
}

test("a crowd gets no wrong answer and loses no write", async (t) => {
  const foundry = await StandIn.start();
  const user = new User(foundry.url);
  user.env.FOUNDRY_WRITE_ENABLED = "true";
  const editor = await Editor.beside(user, foundry.url);
  let slow: ReturnType<typeof spawn> | undefined;
  t.after(() => Promise.all([slow?.kill(), editor.close(), user.leave(), foundry.kill()]));
  const { watched, own, target } = await furnish(editor);
  const [{ pid }, http] = [user.hub(), await user.serveHttp()];
  const clients: Client[] = [];
  for (let n = 0; n < CLIENTS; n++) {
    const era = n % 2 ? "auto" : "legacy";
    clients.push(await (n < OVER_HTTP ? user.connectOver(http, era) : user.connect(era)));
  }
  const steady = ["longsword", "fire breath", "grappled", "potion"].map((query) => ({
    query,
    text: JSON.parse(user.run("foundry", "search", query, "--json")),
  }));

  // A client compiles a tool's output schema on its first call, which would count as the hub's delay.
  for (const client of clients) await call(client, "search_world", { query: "warm" });

  const started = performance.now();
  const progress = () => (performance.now() - started) / DURATION_MS;
  const tally = { changes: 0, calls: 0, blows: 0, writes: 0, oldestMs: 0 };
  const times = { alone: [] as number[], beside: [] as number[] };
  const hp = async (client: Client, actorId: string) =>
    Number((await call<Sheet>(client, "get_actor_details", { actorId })).hp.value);

  async function change() {
    while (progress() < 1) {
      const it = watched[(tally.changes / 2) % WATCHED] as Watched;
      it.times.set(++it.sent, performance.now());
      const text = { content: `<p>ledger${watched.indexOf(it)}x ${it.sent}</p>` };
      await editor.modify("JournalEntryPage", "update", {
        parentUuid: `JournalEntry.${it.journal}`,
        updates: [{ _id: it.page, text }],
      });
      await editor.modify("Actor", "update", { updates: [{ _id: it.actor, ...hpOf(it.sent, FULL_HP) }] });
      tally.changes += 2;
      await sleep(Math.max(0, started + tally.changes * 10 - performance.now()));
    }
  }

  /** The journal changes first, so it is never behind a number that the actor has shown. */
  async function follow(client: Client, it: Watched) {
    const [before, asked] = [it.seen, performance.now()];
    const shows = await hp(client, it.actor);
    assert.ok(before <= shows && shows <= it.sent, `${shows} is not from ${before} to ${it.sent}`);
    tally.oldestMs = Math.max(tally.oldestMs, asked - (it.times.get(shows + 1) ?? asked));
    it.seen = Math.max(it.seen, shows);
    for (const number of it.times.keys()) if (number <= shows) it.times.delete(number);
    const { journals } = await call<Found>(client, "search_journals", { query: `ledger${watched.indexOf(it)}x` });
    const says = Number(journals[0]?.snippet?.split(" ").at(-1));
    assert.ok(journals[0]?.id === it.journal && shows <= says && says <= it.sent, JSON.stringify(journals));
  }

  async function work(client: Client, n: number) {
    const [random, actorId] = [seeded(n), own[n] ?? ""];
    for (let number = 1; progress() < 1; await sleep(random(200))) {
      const kind = random(10);
      if (kind < 4) await follow(client, watched[random(WATCHED)] as Watched);
      else if (kind < 8) {
        const [{ query, text }, start] = [steady[random(steady.length)] as (typeof steady)[0], performance.now()];
        const { asText, ...answer } = await call<object>(client, "search_world", { query });
        times[progress() < 0.5 ? "alone" : "beside"].push(performance.now() - start);
        assert.deepEqual(answer, text, asText);
      } else if (kind < 9) {
        await call(client, "apply_damage", { actorId: target, amount: 1 });
        tally.blows++;
      } else {
        await call(client, "update_actor_attributes", { actorId, patch: { "attributes.hp.value": ++number } });
        assert.equal(await hp(client, actorId), number);
      }
      tally.calls += kind < 4 || kind === 9 ? 2 : 1;
      tally.writes += Number(kind >= 8);
    }
  }

  async function watchMemory() {
    const samples: number[] = [];
    for (let tenth = 1; tenth <= 10; tenth++) {
      await sleep(Math.max(0, started + (DURATION_MS * tenth) / 10 - performance.now()));
      samples.push(memoryOf(pid));
      if (tenth === 5) slow = startSlowClient(user);
    }
    return { samples, slowPeak: memoryOf(slow?.pid, "VmHWM") };
  }

  const [{ samples, slowPeak }] = await Promise.all([watchMemory(), change(), ...clients.map(work)]);
  t.diagnostic(JSON.stringify({ ...tally, oldestMs: shown(tally.oldestMs) }));
  t.diagnostic(`the hub's MiB, by tenths of the run: ${samples.map(shown).join(", ")}`);
  t.diagnostic(`the slow client's own process peaked at ${shown(slowPeak)} MiB`);
  for (const [when, taken] of Object.entries(times))
    t.diagnostic(`a search's ms, ${when}: median ${shown(median(taken))}, 99% ${shown(quantile(taken, 0.99))}`);

  assert.equal(await editor.hp("Target"), FULL_HP - tally.blows);
  for (const it of watched) await eventually(async () => (await hp(clients[0] as Client, it.actor)) === it.sent);
  assert.equal(user.hub().pid, pid);
  assert.ok(times.beside.length > 0 && slowPeak < 100);
  // The slow client adds a step between the halves, and a brief run's first half is all warming up.
  for (const end of isFull ? [4, 9] : [9])
    assert.ok((samples[end] ?? 0) < (samples[end - 3] ?? 0) * 1.15, "the hub's memory grows");
});
