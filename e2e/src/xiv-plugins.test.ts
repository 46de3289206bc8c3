// Hello MCP and navigate_to, through the real hub, core and client, over a simulated IPC and game.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { JobDetail } from "./answers.ts";
import { ALL_ON, type Assistant, type Game, has, play } from "./game.ts";
import { eventually } from "./user.ts";

const BELL = {
  gameObjectId: "0x21",
  entityId: 1,
  dataId: 2000401,
  name: "Summoning Bell",
  objectKind: "EventObj",
  isTargetable: true,
  isDead: false,
  x: 8,
  y: 0,
  z: 0,
  hitboxRadius: 1,
};
const ORIGIN = { x: 0, y: 0, z: 0 };
const INN = {
  "state/territory/id": 177,
  "state/territory/intendedUse": 2,
  objects: [BELL],
  "state/player/position": ORIGIN,
};
const OUTSIDE = {
  "state/territory/id": 129,
  "state/territory/intendedUse": 0,
  "state/house": null,
  objects: [],
  "state/player/position": ORIGIN,
};

test("Hello MCP", async (t) => {
  const { user, game, ai } = await play(t, "", "HelloMcp", "vnavmesh", "Lifestream");
  const command = async (word: string, answer: RegExp) => game.tell("hello", word).then(() => game.does(answer));

  const [guest] = (await game.shows((window) => window.guests[0]?.card)).guests;
  assert.deepEqual(await game.tell("notices"), ["HelloMcp wants to register 4 tools"]);
  assert.ok(!(await ai.listed()).includes("hellomcp_greet"));
  await command("job", /waiting for consent/);
  await game.tell("desk", "Rule", "hellomcp", "enable", guest?.card?.fingerprint);
  await game.shows((window) => window.guests[0]?.canRun);

  await ai.gets("hellomcp_greet", { style: "formal" }, { greeting: "Well met, Demo Adventurer.", world: "Sample" });
  await Promise.all([ai.gets("hellomcp_print", { text: "one" }), game.answer("session")]);
  await ai.gets("hellomcp_print", { text: "two" }, { printed: "two" });
  const buying = ai.gets("hellomcp_pretend_purchase", {}, { approved: true, gil: 1200 });
  await game.answer("once", /Spend/);
  await game.answer("once", /Buy Hi-Potion for 1200 gil/);
  await buying;
  assert.deepEqual(await game.done(), ["print one", "print two"]);

  await game.tell("desk", "SetRule", "providers.hellomcp.game_ui", "mode", "allow");
  const id = (await command("job", /Countdown \(HelloMcp\)/)).split(" ")[1] ?? "";
  await eventually(() => /20 s left/.test(user.run("jobs", "get", id)));
  await game.tell("desk", "Steer", id, "pause");
  assert.match(user.run("jobs", "get", id), /count hellomcp_countdown: interrupted/);
  await command("jobs", /paused, 0\/3/);
  await game.tell("desk", "Steer", id, "resume");
  await game.does(/^print Counted down from 20\.$/);
  await game.shows((window) => window.jobs[0]?.state === "completed");

  await command("bell", /actions switch/);
  await command("status", /Uses navigate_to: not_enabled/);
  await game.tell("desk", "SetSwitch", "actions", true);
  await game.tell("desk", "SetRule", "providers.hellomcp.move_character", "mode", "allow");
  await command("bell", /To a summoning bell/);
  await game.does(/^walk 18 -24/);
  await game.does(/At the bell: true/);

  await game.set({ ...OUTSIDE, trips: { "property 0": {}, inn: INN } });
  await command("bell", /To a summoning bell/);
  for (const deed of [/travel property 0/, /travel inn/, /walk 8 0/, /At the bell: true/]) await game.does(deed);

  await game.tell("unload", "vnavmesh");
  await game.tell("unload", "Lifestream");
  has((await game.window()).guests[0]?.uses[1], {
    state: "ok",
    message: /vnavmesh is switched off/,
    install: [{ plugin: "vnavmesh", installed: true }, {}],
  });
  await game.set(OUTSIDE);
  await command("bell", /To a summoning bell/);
  await game.does(/tell Please go to an inn room/);
  await game.set(INN);
  await game.does(/tell Please go to Summoning Bell/);
  has(await game.tell("get", "flag"), { territoryId: 177, position: { x: 8 } });
  await game.set({ "state/player/position/x": 6 });
  await game.does(/At the bell: true/);
  assert.equal(await game.tell("get", "flag"), undefined);

  const logged = JSON.parse(user.run("activity", "--json", "-n", "500")).entries.map(
    (it: Record<string, string>) => `${it.kind} ${it.tool} ${it.decision}`,
  );
  for (const [entry, count] of Object.entries({
    "approval providers.hellomcp approved": 1,
    "read hellomcp_greet allowed": 1,
    "approval hellomcp_print approved_session": 1,
    "write hellomcp_print approved_session": 2,
    "approval hellomcp_pretend_purchase approved": 2,
    "write hellomcp_countdown allowed": 2,
    "write navigate_to allowed": 3,
  }))
    assert.equal(logged.filter((it: string) => it === entry).length, count, entry);
  await game.shows((window) => window.activity.hellomcp?.some((it) => it.tool === "navigate_to"));

  await game.tell("reload", "Gamewarden");
  await game.shows((window) => window.isServing);
  await command("status", /State: enabled/);
  await command("jobs", /completed/);
  await game.shows((window) => window.guests[0]?.canRun);
  await ai.gets("hellomcp_greet");
  await game.set({ "state/player": null });
  await ai.fails("hellomcp_greet", {}, /says: No character is logged in/);
  await game.tell("unload", "HelloMcp");
  await eventually(() => /not running/.test(user.run("providers")));
});

async function trip(ai: Assistant, args: object, meanwhile?: (id: string) => Promise<unknown>) {
  const { jobId: id = "" } = await ai.gets("navigate_to", args, { arrived: false, jobId: /./ });
  await meanwhile?.(id);
  const { job, steps } = await ai.gets<JobDetail>("get_job", { id, wait_seconds: 30 });
  return { state: job.state, ...steps[0]?.result };
}

const walks = (game: Game, ai: Assistant) =>
  game.does(/^walk/).then(() => ai.gets("get_navigation_status", {}, { navigation: /^Walking/ }));

test("navigate_to", async (t) => {
  const { game, ai } = await play(t, ALL_ON, "vnavmesh", "Lifestream");
  await ai.gets(
    "get_game_status",
    {},
    { loggedIn: true, territory: { id: 129 }, eorzeaTime: /^\d\d:\d\d$/, isPvP: false },
  );
  await ai.gets(
    "navigate_to",
    { destination: "object", name: "market" },
    { arrived: true, at: { name: "Market Board" }, jobId: undefined },
  );
  await ai.gets(
    "navigate_to",
    { destination: "object", name: "Nothing" },
    { arrived: false, reason: /Nothing around/ },
  );
  await ai.fails("navigate_to", { destination: "npc" }, /`name` goes with/);
  await game.set({ "state/conditions": ["InCombat"] });
  await ai.gets("navigate_to", { destination: "summoning_bell" }, { arrived: false, reason: /busy: InCombat/ });
  await game.set({ blockedAt: 12, "state/conditions": [] });
  await ai.gets("navigate_to", { destination: "summoning_bell" }, { arrived: false, reason: /blocked/ });

  await game.set({ ...OUTSIDE, blockedAt: null, objects: [BELL], speed: 0.02 });
  await game.done();
  const { id } = await ai.gets("start_job", {
    name: "Walk",
    steps: [{ tool: "navigate_to", args: { destination: "summoning_bell" } }],
  });
  await walks(game, ai);
  await ai.fails("navigate_to", { destination: "inn" }, /already under way/);
  await ai.gets("pause_job", { id }, { state: "paused", currentStep: { state: "interrupted" } });
  await eventually(async () => !(await ai.gets("get_navigation_status", {}, { navigation: "idle" })).walking);
  await ai.gets("resume_job", { id });
  await walks(game, ai);
  await ai.gets("stop_navigation", {}, { stopped: true });
  await ai.gets(
    "get_job",
    { id, wait_seconds: 9 },
    { job: { state: "pending", currentStep: { error: /stop_navigation/ } } },
  );

  const chest = { ...BELL, dataId: 2000470, name: "Company Chest", x: 2 };
  await game.set({
    ...OUTSIDE,
    speed: 2,
    HasPrivateHouse: false,
    trips: { "property 2 2": { "state/house": "fc", objects: [chest] }, Guild: { "state/territory/id": 133 } },
  });
  has(await trip(ai, { destination: "home" }), { arrived: false, reason: /does not own a house/ });
  has(await trip(ai, { destination: "company_chest" }), { arrived: true, at: { name: "Company Chest" } });
  await game.set({ "state/conditions": ["BoundByDuty"] });
  has(await trip(ai, { destination: "workshop" }), { arrived: false, reason: /in a duty/ });

  const place = (name: string, id: number, more: object) => ({
    name,
    territory: { id, name: `Zone ${id}` },
    mapId: 1,
    position: { x: 40, y: 0, z: 0 },
    ...more,
  });
  const npc = [place("Guildmaster", 133, { hasHeight: true, aetheryteId: 2, shard: "Guild" })];
  await game.set({
    ...OUTSIDE,
    "state/conditions": [],
    npc,
    fishing_spot: [place("The Pond", 140, { hasHeight: false })],
  });
  await game.done();
  has(await trip(ai, { destination: "npc", name: "guildmaster" }), {
    arrived: true,
    steps: [/New Gridania, for 456 gil/, /aethernet/, /Walking/],
  });
  has(await trip(ai, { destination: "fishing_spot", name: "pond" }), { arrived: true, at: { name: "The Pond" } });

  // Someone else's house is not home.
  await game.tell("unload", "Lifestream");
  const elsewhere = () =>
    game.does(/Please go to your house/).then(() => game.set({ "state/territory/intendedUse": 14 }));
  has(await trip(ai, { destination: "home", timeout_seconds: 10 }, elsewhere), {
    state: "completed",
    arrived: false,
    reason: /timed out/,
  });

  await ai.fails("wait_until_arrived", {}, /no flag/);
  await ai.gets("set_map_flag", { zone: "western thanalan", x: 23.48, y: 21.48 }, { territoryId: 140 });
  has(await game.tell("get", "flag"), { position: { x: 100, z: 0 } });
  const waiting = ai.gets("wait_until_arrived", { radius: 5 }, { arrived: true, distance: 3 });
  await game.set({ "state/player/position": { x: 97, y: 50, z: 0 } });
  await waiting;
  await ai.gets("clear_map_flag", {}, { cleared: true });
});
