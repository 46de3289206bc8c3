// The plugin's link, policy and window, against a simulated game.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { ALL_ON, Assistant, Game, has, play } from "./game.ts";
import { repository } from "./standin.ts";
import { binary, eventually, User } from "./user.ts";

const SPRINT = { "action-id": 3 };

test("each list is held against the live game", async (t) => {
  const { user, game, ai } = await play(t, "", "Other");
  const cases: [string, string, string, string, string, object][] = [
    ["game.action.execute", "class_jobs", "19", "24", "game_action_execute", { ...SPRINT }],
    ["game.action.execute", "territories", '"limsa lominsa lower decks"', "132", "game_action_execute", SPRINT],
    ["game.action.execute", "targets", '"Striking Dummy"', '"0x10000002"', "game_action_execute", SPRINT],
    ["game.action.execute", "action_ids", "9", "15", "game_action_execute", { "action-name": "Fast Blade" }],
    [
      "game.action.execute",
      "action_ids",
      '"Item:9"',
      "9",
      "game_action_execute",
      { "action-type": "Item", "action-id": 9 },
    ],
    ["game.action.execute", "action_types", '"action"', '"Item"', "game_action_execute", SPRINT],
    ["game.data.read", "sheets", '"ITEM"', '"Big"', "game_data_search", { sheet: "item" }],
    ["plugin.lifecycle", "plugin_names", '"other"', '"vnavmesh"', "reload_plugin", { "plugin-name": "Other" }],
    [
      "plugin.ipc.invoke",
      "callgates",
      '"Other.MCP.Add"',
      '"Other.Twice"',
      "invoke_plugin_ipc",
      { "plugin-name": "Other", method: "Add", "arguments-json": '[1, 0.5, ""]' },
    ],
  ];
  for (const [capability, key, fits, other, tool, args] of cases) {
    user.setPolicy(`[capability."${capability}"]\nmode = "allow"\n${key} = [${other}]`);
    await ai.fails(tool, args, new RegExp(`certain ${key}`));
    assert.deepEqual(await game.done(), []);
    user.setPolicy(`[capability."${capability}"]\nmode = "allow"\n${key} = [${fits}]`);
    await ai.gets(tool, args);
    await game.done();
  }

  user.setPolicy(
    '[capability."game.travel"]\nmode = "allow"\nterritories = [129, 132]\ncalls_per_minute = 1\n[capability."chat.read"]\nmax_results = 5',
  );
  await ai.fails("game_action_execute", SPRINT, /actions switch/);
  await ai.fails("teleport_to_aetheryte", { query: "Horizon" }, /certain territories/);
  await ai.gets("teleport_to_aetheryte", { query: "Gridania" });
  await ai.fails("teleport_to_aetheryte", { query: "Gridania" }, /per minute/);
  await ai.fails("get_chat_log", { "max-count": 6 }, /at most 5/);
});

test("the window approves, shares the policy, and runs the HTTP server", async (t) => {
  const { user, game, ai } = await play(t);
  await game.tell("desk", "SetRule", "game.action.execute", "mode", "ask");
  assert.match(user.run("policy", "explain", "game_action_execute"), /mode: ask/);
  user.run("policy", "set", "unsafe", "on");
  await game.shows((window) => window.switches?.unsafe);
  assert.match(await game.tell("desk", "SetLimit", "game.target", "calls_per_minute", "many"), /whole number/);

  const using = ai.gets("game_action_execute", { "action-name": "Sprint" });
  has(await game.answer("once"), {
    preview: [/^Use Sprint .* on "Striking Dummy"/, /^As Demo/],
    exact: /"action-name": "Sprint"/,
  });
  await using;
  assert.deepEqual(await game.tell("notices"), ["window opens"]);

  // The approval was for a paladin.
  const again = ai.fails("game_action_execute", SPRINT, /declined/);
  await game.shows((window) => window.requests?.length);
  await game.set({ "state/player/job": { id: 24, name: "white mage" } });
  await game.answer("once");
  await game.answer("decline");
  await again;

  await game.tell("desk", "SetHttp", true);
  const { endpoint = "" } = await game.shows((window) => window.endpoint);
  const remote = new Assistant(await user.connectOver({ endpoint, token: await game.tell("token") }, "legacy"));
  await remote.gets("get_player_context", {}, { jobName: "white mage" });
  await remote.client.close();
  await game.tell("desk", "SetHttp", false);
  await game.shows((window) => !window.endpoint);
});

test("the stop button ends a walk that is still being planned, and holds through a reload", async (t) => {
  const { game, ai } = await play(t, ALL_ON, "vnavmesh");
  await game.set({ speed: 0.05 });
  await ai.gets("move_to_entity", { "game-object-id": "Summoning Bell" });
  await game.tell("stop", true);
  await sleep(600);
  await ai.gets("get_navigation_status", {}, { walking: false });
  await game.tell("reload", "Gamewarden");
  await ai.fails("game_action_execute", SPRINT, /pressed Stop/);
  await ai.fails("reload_plugin", { "plugin-name": "vnavmesh" }, /pressed Stop/);
  await ai.gets("get_session_status", {}, { state: "Degraded" });
  await game.tell("stop", false);
  await ai.gets("game_action_execute", SPRINT);
  assert.deepEqual(await game.done(), ["walk 18 -24", "cancel cast", "use Action 3 E0000000 None"]);
});

test("unloading the plugin ends a walk that is still being planned", async (t) => {
  const { game, ai } = await play(t, ALL_ON, "vnavmesh");
  await game.set({ speed: 0.05 });
  await ai.gets("move_to_entity", { "game-object-id": "Summoning Bell" });
  await game.tell("unload", "Gamewarden");
  await sleep(600);
  assert.ok((await game.tell<number>("get", "state/player/position/x")) < 0.1);
});

test("an assistant starts before the game, and outlives a reload in mid-call and a killed hub", async (t) => {
  const user = new User();
  user.setPolicy(ALL_ON);
  const game = new Game(user);
  t.after(() => game.quit().then(() => user.leave()));
  assert.ok(!(await new Assistant(await user.connect("auto")).listed()).includes("get_player_context"));
  const ai = new Assistant(await user.connect("legacy", "--toolsets", "xiv"));
  await ai.fails("get_player_context", {}, /not running[\s\S]*XIVLauncher/);
  await game.load("Gamewarden");
  assert.ok((await new Assistant(await user.connect("auto")).listed()).includes("get_player_context"));

  await game.tell("freeze", true);
  const calls = [
    ai.gets("get_player_context"),
    ai.fails("plugin_data_poll", { channel: "No.such" }, /channel_not_found/),
  ];
  const acting = ai.fails("unsafe_invoke_plugin_ipc", { callgate: "A.B", "result-kind": "int" }, /outcome is unknown/);
  await sleep(300);
  await game.tell("reload", "Gamewarden");
  await game.tell("freeze", false);
  await Promise.all([...calls, acting]);

  await game.tell("chat", [
    { type: 56, channelName: "Echo", senderName: "", message: "kept", sourceKind: "None", targetKind: "None" },
  ]);
  const { pid } = JSON.parse(user.run("hub", "status", "--json"));
  process.kill(pid, "SIGKILL");
  await eventually(() => ![pid, null].includes(JSON.parse(user.run("hub", "status", "--json")).pid));
  await ai.gets("get_player_context");
  await eventually(async () => /kept/.test((await ai.gets("get_chat_log")).asText ?? ""));
});

test("with two clients, nothing is guessed", async (t) => {
  const { user, game, ai } = await play(t, ALL_ON);
  const second = new Game(user, "200", true);
  t.after(() => second.quit());
  await second.set({ "state/player/name": "Second Self" });
  await second.load("Gamewarden");
  await ai.fails("game_action_execute", SPRINT, /Several game clients[\s\S]*Second Self@Sample \(200\)/);
  await ai.gets("game_action_execute", { ...SPRINT, instance: "second self" });
  assert.deepEqual([(await game.done()).length, (await second.done()).length], [0, 1]);
  await ai.gets("game_data_search", { sheet: "Item" });
  assert.match(user.run("xiv", "player", "context", "--instance", "200"), /Second Self/);
  const pinned = new Assistant(await user.connect("auto", "--instance", "Demo Adventurer"));
  await pinned.fails("game_action_execute", { ...SPRINT, instance: "200" }, /No game client that this caller reaches/);
  await second.tell("unload", "Gamewarden");
  await ai.fails("game_action_execute", SPRINT, /Several game clients/);
  await pinned.gets("game_action_execute", SPRINT);
});

test("a search pages to the end of a sheet, and then covers it at once with the game closed", async (t) => {
  const { user, game, ai } = await play(t);
  const search = { sheet: "Big", query: "Ul'dahn ソード 4997", fields: ["Name"] };
  type Page = { rows: object[]; nextCursor?: string; scannedRows: number };
  const found: object[] = [];
  let [cursor, calls]: [string | undefined, number] = [undefined, 0];
  do {
    const page: Page = await ai.gets<Page>("game_data_search", { ...search, cursor });
    assert.ok(page.scannedRows <= 10_000);
    found.push(...page.rows);
    [cursor, calls] = [page.nextCursor, calls + 1];
  } while (cursor);
  has(found, [{ rowId: 99_944, data: { Name: "Ul’dahn ソード 49972" } }]);
  assert.ok(calls >= 5);
  await ai.gets("game_data_search", { sheet: "Big", language: "ja", query: "品9999" }, { rows: [{ rowId: 19_998 }] });
  await game.quit();
  user.run("hub", "stop");
  await ai.gets("game_data_search", search, { rows: found, scannedRows: 50_000, stale: /closed/ });
  await ai.fails("game_data_search", { sheet: "Item" }, /sheet_unavailable/);
});

test("the hub supervises the plugin's own update and removal", async (t) => {
  const { user, game } = await play(t);
  const supervise = (action: string) =>
    promisify(execFile)(
      binary,
      ["xiv", "supervise", "self-package", "--action", action, "--timeout-seconds", "90", "--json"],
      { env: user.env },
    );
  await game.set({
    packages: [{ name: "Gamewarden", version: "2.0.0.0", repository: "custom", sourceUrl: "" }],
    updatesFail: true,
  });
  user.setPolicy('[capability."plugin.package.update"]\nmode = "allow"');
  await assert.rejects(supervise("update"), /plugin.self.manage/);
  user.setPolicy('[capability."plugin.self.manage"]\nmode = "allow"');
  await assert.rejects(supervise("update"), /at version 1.0.0.0 \(update_failed/);
  await game.set({ updatesFail: false });
  has(JSON.parse((await supervise("update")).stdout), { version: "2.0.0.0", currentState: "loaded" });
  has(JSON.parse((await supervise("uninstall")).stdout), { currentState: "not_installed" });
});

test("neither end talks to a program that cannot read hub.json", async (t) => {
  const user = new User();
  let heard = "";
  const impostor = createServer((socket) => {
    socket
      .on("error", () => {})
      .on("data", (data) => {
        heard += data;
      });
    socket.write(
      `${"0".repeat(128)}\n${JSON.stringify({ id: 1, method: "xiv.tell", params: { text: "hi", expect: {} } })}\n`,
    );
  }).listen(0, "127.0.0.1");
  await once(impostor, "listening");
  const file = join(user.home, "hub.json");
  writeFileSync(
    file,
    JSON.stringify({ loopback: { port: (impostor.address() as AddressInfo).port, token: "secret" } }),
  );
  const game = new Game(user, "100", true);
  t.after(() => game.quit().then(() => Promise.all([impostor.close(), user.leave()])));
  await game.tell("load", "Gamewarden");
  await eventually(() => heard.length > 130);
  assert.match(heard, /^([0-9A-F]{64}\n)+$/);
  assert.deepEqual(await game.done(), []);

  user.run("hub", "start");
  await game.shows((window) => window.connected);
  const stranger = connect(JSON.parse(readFileSync(file, "utf8")).loopback.port, "127.0.0.1");
  let answered = "";
  stranger
    .on("error", () => {})
    .on("data", (data) => {
      answered += data;
    });
  stranger.write(`${"a".repeat(64)}\n${"b".repeat(64)}\n${JSON.stringify({ id: 1, method: "status" })}\n`);
  await new Promise((resolve) => stranger.on("close", resolve));
  assert.doesNotMatch(answered, /pid/);
});

test("the demo has a character, and the release zip its manifest and binary", async (t) => {
  const user = new User();
  t.after(() => user.leave());
  assert.match(user.run("--demo", "xiv", "inventory", "summary"), /48250 gil/);
  assert.match(user.run("--demo", "xiv", "game-data", "search", "Item", "--query", "potion"), /Hi-Potion/);
  has(JSON.parse(user.run("--demo", "xiv", "session", "status", "--json")), { state: "Ready" });

  for (const name of ["Gamewarden.dll", "Gamewarden.Core.dll"]) writeFileSync(join(user.home, name), name);
  const flags = [
    "--binary",
    join(user.home, "Gamewarden.dll"),
    "--built",
    user.home,
    "--out",
    user.home,
    "--url",
    "https://example.org/a.zip",
  ];
  execFileSync("python3", [join(repository, "plugins/package.py"), ...flags]);
  assert.match(
    execFileSync("python3", ["-m", "zipfile", "-l", join(user.home, "Gamewarden.zip")], { encoding: "utf8" }),
    /gamewarden.exe[\s\S]*Gamewarden.json/,
  );
  const version = `${user.run("--version").trim().split(" ")[1]}.0`;
  has(JSON.parse(readFileSync(join(user.home, "repo.json"), "utf8")), [
    { AssemblyVersion: version, DalamudApiLevel: 15 },
  ]);
});
