// The XivMcp.* gates, with literal JSON as XIV MCP's API version 2 has it, and no client of ours.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ALL_ON, Game, has, play } from "./game.ts";
import { eventually } from "./user.ts";

const LOOK =
  '{"name":"raw_look","description":"Looks.","readOnly":true,"destructive":false,"capabilities":[],"inputSchema":null}';
const BUY =
  '{"name":"raw_buy","description":"Buys.","capabilities":["spend_gil"],"inputSchema":{"type":"object","properties":{"item":{"type":"string","pattern":"(?!x)"}}}}';

const gates =
  (game: Game, caller: string | null = "Raw") =>
  async (name: string, ...args: (string | null)[]) =>
    JSON.parse(await game.tell<string>("gate", caller, `XivMcp.${name}`, ...args));

async function enable(game: Game, tools: number) {
  const { guests } = await game.shows((window) => window.guests[0]?.card?.tools.length === tools);
  await game.tell("desk", "Rule", "raw", "enable", guests[0]?.card?.fingerprint);
  await game.shows((window) => window.guests[0]?.canRun);
}

test("the gates", async (t) => {
  const { user, game, ai } = await play(t, ALL_ON, "Raw");
  const gate = gates(game);
  const invoked = async () => (await game.does(/^invoke [0-9a-f]{32} /)).split(" ")[1] ?? "";

  await t.test("registering", async () => {
    assert.deepEqual([await gate("ApiVersion"), await gate("IsReady")], [2, true]);
    has(await gate("ListCapabilities"), {
      ok: true,
      capabilities: {
        length: 13,
        0: { id: "read_game", risk: "low", default: "allow" },
        12: { id: "discard_items", risk: "critical", default: "ask" },
      },
    });
    has(await gate("RegisterTool", "Raw", LOOK), {
      ok: true,
      name: "raw_look",
      enabled: false,
      awaitingConsent: false,
      state: "undecided",
      capabilities: [{ id: "read_game", mode: "deny" }],
    });
    for (const [json, error] of [
      ["{", /could not be read/],
      [null, /could not be read/],
      ['{"name":"No","description":"x","readOnly":true}', /cannot be a tool's name/],
      ['{"name":"raw_a","description":" ","readOnly":true}', /description/],
      ['{"name":"raw_a","description":"x","readOnly":true,"destructive":true}', /both/],
      ['{"name":"raw_a","description":"x","readOnly":true,"capabilities":["combat"]}', /only read_game/],
      ['{"name":"raw_a","description":"x"}', /Declare/],
      ['{"name":"raw_a","description":"x","capabilities":["fly"]}', /no capability/],
      ['{"name":"raw_a","description":"x","readOnly":true,"inputSchema":{"type":"array"}}', /object/],
      ['{"name":"navigate_to","description":"x","readOnly":true}', /Gamewarden already has/],
    ] as const)
      has(await gate("RegisterTool", "Raw", json), { ok: false, error });
    has(await gates(game, "Impostor")("RegisterTool", "Raw", LOOK), { ok: false, error: /must be the calling plugin/ });
    has(await gates(game, null)("GetStatus", "Raw"), { ok: false });
    has(await gate("DeclareDependencies", "Raw", '{"tools":[{"tool":"wait","plugin":"X"}]}'), { ok: false });
    const declared =
      '{"tools":[{"tool":"navigate_to"},{"tool":"move_to_entity"},{"tool":"far_tool","plugin":"Far","name":"Far Away","repo":"official","minVersion":"1.2"}]}';
    has(await gate("DeclareDependencies", "Raw", declared), {
      dependencies: [
        { state: "ok", install: [{ needed: false }, {}] },
        { state: "needs_plugin" },
        { state: "plugin_missing", plugin: "Far" },
      ],
    });
    await eventually(() => /far_tool/.test(user.run("providers", "--json")));
    await game.shows(
      (window) =>
        window.guests[0]?.card?.fingerprint === JSON.parse(user.run("providers", "--json")).providers[0].fingerprint,
    );
    await enable(game, 1);
    has(await gate("RegisterTool", "Raw", BUY), { awaitingConsent: true, state: "awaiting_consent" });
    await enable(game, 2);
    has(await gate("CheckPermission", "Raw", "spend_gil"), {
      ok: true,
      capability: "spend_gil",
      mode: "ask",
      enabled: true,
      suspended: false,
      state: "enabled",
    });
    has(await gate("CheckPermission", "Raw", "fly"), { ok: false });
    has(await gate("GetStatus", "Raw"), {
      canRun: true,
      tools: [{ name: "raw_buy", mode: "ask", own: false }, { mode: "allow" }],
      capabilities: [{}, {}],
    });
  });

  await t.test("replies", async () => {
    for (const [reply, expected] of [
      ['{"result":{"n":1}}', { n: 1 }],
      ["", { value: null }],
      ['{"result":[1]}', { value: [1] }],
    ] as const) {
      await game.set({ reply });
      await ai.gets("raw_look", {}, expected);
    }
    for (const [reply, cause] of [
      ['{"error":"No.","result":1}', /says: No\./],
      ['{"other":1}', /no result/],
      ["oops", /says/],
    ] as const) {
      await game.set({ reply });
      await ai.fails("raw_look", {}, cause);
    }
    await game.done();
  });

  await t.test("a pending call, its approvals and its job", async () => {
    await game.set({ reply: '{"pending":true}' });
    const { job } = await gate(
      "StartJob",
      "Raw",
      '{"name":"Shop","steps":[{"id":null,"tool":"raw_buy","args":{"item":"Tea"},"note":null}]}',
    );
    has(job, { id: /^[0-9a-f]{8}$/, name: "Shop (Raw)", progress: "0/1" });
    await game.answer("once");
    let call = await invoked();
    has(await gate("PauseJob", job.id), { ok: true });
    await game.does(new RegExp(`^cancel ${call}`));
    has(await gate("FailCall", call, "Cancelled."), { ok: true, accepted: true });
    await eventually(async () => (await gate("GetJob", "Shop")).job.currentStep.state === "interrupted");
    has(await gate("ResumeJob", job.id), { ok: true });
    await game.answer("once");
    call = await invoked();
    has(await gate("ReportProgress", call, "Halfway"), { ok: true });
    has(await gates(game, "Impostor")("CompleteCall", call, "1"), { ok: false });
    const { approvalId: refused } = await gate("RequestApproval", call, '{"capability":"combat","summary":"Fight"}');
    await eventually(async () => (await gate("GetApproval", refused)).state === "denied");
    const { approvalId } = await gate("RequestApproval", call, '{"capability":"spend_gil","summary":"Buy Tea"}');
    has(await gate("GetApproval", approvalId), { approvalId: /^[0-9a-f]{12}$/, state: "pending" });
    await game.answer("once", /Buy Tea/);
    await eventually(async () => (await gate("GetApproval", approvalId)).state === "approved");
    has(await gate("GetApproval", approvalId), { ok: false });
    await game.set({ "inventory/5/items/0/quantity": 48_000 });
    has(await gate("CompleteCall", call, '{"bought":true}'), { accepted: true });
    await eventually(async () => (await gate("ListJobs", "anything")).jobs[0].state === "completed");
    has(await gate("CompleteCall", call, ""), { ok: false });
    assert.match(user.run("jobs", "get", job.id), /"bought":true[\s\S]*raw says: Halfway/);
    has(await gate("StartJob", "Raw", '{"name":"Spy","steps":[{"tool":"capture_game_screenshot"}]}'), {
      ok: false,
      error: /closed to providers/,
    });
  });

  await t.test("an effect that was not declared", async () => {
    const line = {
      type: 10,
      channelName: "Say",
      senderName: "Me",
      message: "hi",
      sourceKind: "LocalPlayer",
      targetKind: "None",
    };
    const player = await game.tell("get", "state/player");
    const coin = {
      container: "Currency",
      slot: 1,
      itemId: 28,
      baseItemId: 28,
      name: "Tomestone",
      quantity: 9,
      isHq: false,
      condition: 0,
    };
    await game.set({ "inventory/5/items": [await game.tell("get", "inventory/5/items/0"), coin] });
    for (const [effects, evidence] of [
      [{ "inventory/5/items/0/quantity": 47_000 }, /gil fell from 48000 to 47000/],
      [{ "inventory/5/items/1/quantity": 1 }, /spent_currency/],
      [{ "inventory/0/items": [] }, /items_removed/],
      [{ "state/territory/id": 132 }, /\(moved/],
      [{ "state/player": null }, /logged_out_or_switched/],
      [null, /chat_sent/],
    ] as const) {
      await game.set({ effects, reply: '{"pending":true}', "state/player": player });
      const looking = ai.fails("raw_look", {}, evidence);
      const call = await invoked();
      if (!effects) await game.tell("chat", [line]);
      // A built-in that costs nothing excuses nothing.
      else if (!("state/player" in effects)) await ai.gets("target_object", { "game-object-id": "Harbour Clerk" });
      await gate("CompleteCall", call, "1");
      await looking;
      has(await gate("GetStatus", "Raw"), { state: "suspended", canRun: false, suspendReason: evidence });
      assert.match(await game.does(/^tell Raw is suspended/), evidence);
      await game.shows((window) => window.guests[0]?.card?.suspension);
      await ai.fails("raw_look", {}, /suspended/);
      await game.tell("desk", "Rule", "raw", "lift");
      await game.shows((window) => window.guests[0]?.canRun);
    }
    await game.set({ effects: { "inventory/5/items/0/quantity": 99_000 }, reply: "" });
    await ai.gets("raw_look");
  });

  await t.test("one thing acts at a time", async () => {
    await gate(
      "RegisterTool",
      "Raw",
      '{"name":"raw_walk","description":"Walks.","capabilities":["move_character"],"inputSchema":{"type":"object","properties":{"second":{"type":"boolean"}}}}',
    );
    await enable(game, 3);
    user.run("policy", "set", "providers.raw.move_character", "allow");
    await game.set({ effects: null, reply: '{"pending":true}' });
    await game.done();
    const walks = [ai.gets("raw_walk")];
    const first = await invoked();
    walks.push(ai.gets("raw_walk", { second: true }));
    await ai.fails("teleport_to_aetheryte", { query: "Horizon" }, /raw_walk is moving the character/);
    assert.deepEqual(await game.done(), []);
    await gate("CompleteCall", first, "1");
    await gate("CompleteCall", await invoked(), "2");
    await Promise.all(walks);
    await game.set({ reply: "" });
    await gate("UnregisterTool", "Raw", "raw_walk");
    await game.shows((window) => window.guests[0]?.card?.tools.length === 2);
  });

  await t.test("a second game client", async (t) => {
    const second = new Game(user, "200", true);
    t.after(() => second.quit());
    await second.set({ "state/player/name": "Second Self", reply: '{"result":2}' });
    await second.load("Gamewarden", "Raw");
    await gates(second)("RegisterTool", "Raw", LOOK);
    await second.shows((window) => window.guests[0]?.canRun);
    await ai.fails("raw_look", {}, /Several game clients/);
    assert.match(user.run("--instance", "Second Self", "call", "raw_look"), /"value":2/);
  });

  await t.test("while the hub is away, and beside XIV MCP", async () => {
    const { pid } = JSON.parse(user.run("hub", "status", "--json"));
    process.kill(pid, "SIGSTOP");
    has(await gate("ListJobs", "Raw"), { ok: true, jobs: [{ name: "Shop (Raw)" }] });
    has(await gate("StartJob", "Raw", '{"name":"Late","steps":[{"tool":"wait","args":{"seconds":1}}]}'), {
      ok: false,
      error: /in time/,
    });
    has(await gate("UnregisterTool", "Raw", "raw_buy"), { ok: true, removed: true });
    process.kill(pid, "SIGKILL");
    await game.shows((window) => window.guests[0]?.canRun && window.guests[0].card?.tools.length === 1);
    has(await gate("UnregisterAll", "Raw"), { ok: true, removed: 1 });

    await game.done();
    await game.load("XivMcp");
    await game.tell("reload", "Gamewarden");
    has(await game.window(), { isStandingDown: true, guests: [] });
    assert.deepEqual([await gate("ApiVersion"), await game.done()], [3, []]);
    await game.tell("unload", "XivMcp");
    await game.does(/^ready$/);
    await game.tell("reload", "Gamewarden");
    await game.shows((window) => window.isServing);
    assert.deepEqual([await gate("ApiVersion"), await game.done()], [2, ["disposing", "ready"]]);
  });
});
