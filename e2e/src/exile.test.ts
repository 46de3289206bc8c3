// The loop of developing an ExileAPI plugin, and the companion's files.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Assistant, has } from "./game.ts";
import { Overlay, simulate } from "./overlay.ts";

async function develop(t: TestContext) {
  const hud = new Overlay();
  t.after(() => hud.leave());
  return { hud, ai: new Assistant(await hud.connect("auto")) };
}

const entry = (age: number, text: string, level = "INF") =>
  `${new Date(Date.now() - age * 1000).toISOString().replace("T", " ").replace("Z", " +00:00")} [${level}] ${text}\r\n`;

test("an install is found by its DLLs, and a wrong root is an error", async (t) => {
  const { hud, ai } = await develop(t);
  await ai.gets(
    "discover_environment",
    {},
    { exileapi_root: hud.root, framework: "net10.0", references: { "ItemFilterLibrary.dll": false } },
  );
  await ai.fails("discover_environment", { exileapi_root: hud.home }, /lacks ExileCore.dll/);
  for (const name of ["ExileCore2", "GameOffsets2"]) hud.put(`../second/${name}.dll`, "");
  await ai.fails("discover_environment", {}, /several overlays[\s\S]*second/);
  writeFileSync(join(hud.home, "config.toml"), '[exile]\nroot = "~/second"');
  has(JSON.parse(hud.run("exile", "discover", "--json")), { overlay: "ExileCore2", framework: "unknown" });
  const { project, source } = JSON.parse(hud.run("exile", "scaffold", "Two", "--json"));
  assert.match(readFileSync(project, "utf8"), /net8.0-windows[\s\S]*exilecore2Package/);
  assert.match(readFileSync(source, "utf8"), /using ExileCore2.Shared.Nodes;/);
  hud.env.EXILEAPI_ROOT = "/no/such";
  assert.throws(() => hud.run("exile", "discover"), /\/no\/such, is not a folder/);
});

test("a scaffold is a linked repository, or nothing", async (t) => {
  const { hud, ai } = await develop(t);
  const workspaces = join(hud.home, "ExileApiPlugins");
  hud.put("Plugins", "a file in the way");
  await ai.fails("scaffold_plugin", { plugin_name: "Radar" }, /Nothing was left behind/);
  assert.ok(!existsSync(workspaces));
  rmSync(join(hud.root, "Plugins"));
  for (const plugin_name of ["LatestLoot", "con.x", "class", "9a", "../x", "Dot.", "exilecore", "System"])
    await ai.fails("scaffold_plugin", { plugin_name }, /cannot be named/);

  await ai.gets("scaffold_plugin", { plugin_name: "Radar" }, { git_repository: true, committed: false });
  await ai.fails("scaffold_plugin", { plugin_name: "RADAR" }, /exists, and nothing was changed/);
  writeFileSync(join(hud.home, ".gitconfig"), "[user]\nname = Author\nemail = author@example.org\n");
  hud.put("ExileCore.runtimeconfig.json", '\ufeff{"runtimeOptions": {"tfm": "net8.0"}}');
  hud.put("ExileCore.deps.json", '{"libraries": {"ImGui.NET/1.91.0.1": {}, "Newtonsoft.Json/1\\"><x": {}}}');
  hud.put("SharpDX.Mathematics.dll", "");
  const made = await ai.gets(
    "scaffold_plugin",
    { plugin_name: "Loot-Map.v2", description: "Maps." },
    { committed: true },
  );
  const folder = join(workspaces, "Loot-Map.v2");
  const git = (...words: string[]) => execFileSync("git", words, { cwd: folder, encoding: "utf8" });
  assert.equal(realpathSync(made.source_link ?? ""), folder);
  assert.deepEqual([git("log", "--format=%an %D"), git("status", "--short")], ["Author HEAD -> main\n", ""]);
  assert.match(
    readFileSync(made.project ?? "", "utf8"),
    /net8.0-windows[\s\S]*"1.91.0.1"[\s\S]*"13.0.3"[\s\S]*SharpDX.Mathematics.dll/,
  );
  assert.match(readFileSync(join(folder, "Directory.Build.props"), "utf8"), /Poe %26 %24Helper</);
  await ai.gets(
    "find_plugin_examples",
    { query: "LOOT_MAP_V2PLUGIN" },
    { matches: [{ path: "Loot-Map.v2/Loot-Map.v2.cs", line: 12 }] },
  );
  await ai.gets("install_companion", {}, { source_link: /GamewardenCompanion$/ });
  assert.ok(!(await new Assistant(await hud.connect("auto", "--read-only")).listed()).includes("scaffold_plugin"));
});

test("the loader's traps, build errors and the log", async (t) => {
  const { hud, ai } = await develop(t);
  const [radar, at] = [{ plugin_name: " radar" }, "Plugins/Source/Radar"];
  const source = hud.put(`${at}/My (old), files/Draw.cs`, "\ufeffclass A\r\n{\r\n    int x = y;\r\n}", 900);
  const skipped = hud.put(`${at}/LatestRadar.csproj`, "");
  await ai.fails("prepare_reload", { plugin_name: "Radr" }, /Did you mean Radar/);
  await ai.gets("prepare_reload", radar, { action: "fix", problems: [/"test"/] });
  rmSync(skipped);
  hud.put(`${at}/Radar.csproj`, "<TargetFramework>net6.0-windows</TargetFramework>", 900);
  hud.put("Plugins/Compiled/Radar/Radar.dll", "");
  await ai.gets("prepare_reload", radar, { problems: [/Compiled wins/], warnings: [/rewrite/] });
  hud.put("config/settings.json", '{"PluginSettings": {"PreferSourcePlugins": true}}');
  await ai.gets("prepare_reload", radar, { action: "start" });
  let log = "";
  const logs = (text: string) => {
    log += text;
    hud.put("Logs/Verbose20260101.log", log);
  };
  logs(entry(800, "Start hud at 10:00") + entry(790, "Plugins from directory My-Radar compiled and loaded in 9 ms."));
  await ai.gets("prepare_reload", radar, { action: "restart", next_step: /new folder/ });
  await ai.gets("read_last_build_errors", radar, { exists: false, note: /no sign of any build/ });

  logs(entry(700, "Compilation of Radar failed", "ERR"));
  await ai.gets("read_last_build_errors", radar, { verdict: "see_log" });
  hud.put(`${at}/Errors.txt`, "Build failed:", 700);
  await ai.gets("read_last_build_errors", radar, { verdict: "current", total: 0 });
  const built = hud.put("Plugins/Temp/Radar/OtherName.dll", "", 650);
  await ai.gets("read_last_build_errors", radar, { verdict: "stale" });
  rmSync(built);
  const errors = [
    "Build failed:",
    String.raw`[4/11/2023 11:05:05 pm, C:\Radar\Plugins\Source\Radar\My (old), files\draw.cs(3, 13)] CS0103: Имя "y" не существует`,
    "[22.03.2026 17:55:52, CSC(0, 0)] : No code,",
    "  and a second line",
    `[1:00, ${join(hud.root, at)}/../../../config/settings.json(1, 1)] MSB3027: Locked`,
    "error CS0006: Metadata file is missing",
  ].join("\n");
  hud.put(`${at}/Errors.txt`, errors, 700);
  const diagnostics = [
    { file: source, line: 3, column: 13, code: "CS0103", message: /^Имя/, excerpt: "int x = y;" },
    { location: "CSC", line: undefined, code: undefined, message: "No code,\nand a second line" },
    { file: undefined, excerpt: undefined },
    { code: "CS0006" },
  ];
  await ai.gets("read_last_build_errors", radar, { verdict: "current", diagnostics });
  await ai.gets("prepare_reload", radar, { action: "reload" });
  hud.put(`${at}/New.cs`, "", 600);
  hud.put(`${at}/Errors.txt`, Buffer.from(`\ufeff${errors}`, "utf16le"), 700);
  await ai.gets(
    "read_last_build_errors",
    { ...radar, max_lines: 1, wait_seconds: 1 },
    { verdict: "edited_since", total: 4, truncated: true, timed_out: true },
  );
  const waiting = ai.gets(
    "read_last_build_errors",
    { ...radar, wait_seconds: 30 },
    { verdict: "stale", timed_out: false },
  );
  await sleep(500);
  logs(entry(0, "Plugins from directory Radar compiled and loaded in 9 ms."));
  await waiting;
  await ai.gets("prepare_reload", radar, { action: "restart", next_step: /locked/ });
  hud.put("config/settings.json", '{"PluginSettings": {"PreferSourcePlugins": true, "AvoidLockingDllFiles": true}}');
  await ai.gets("prepare_reload", radar, { action: "reload" });

  logs(entry(0, "Radar, Render -> NullReference\r\n   at Draw()", "ERR").repeat(5000));
  await ai.gets("read_plugin_log", radar, {
    entries: [{ count: 5000, message: /\n {3}at Draw/ }, { level: "INF" }, { count: 1 }],
  });
  await ai.gets("read_plugin_log", { ...radar, problems_only: true }, { total: 2 });
  rmSync(join(hud.root, at, "Errors.txt"));
  symlinkSync(join(hud.root, "config/settings.json"), join(hud.root, at, "Errors.txt"));
  await ai.gets("read_last_build_errors", radar, { exists: false, diagnostics: [] });
});

test("types and members come from the DLL's metadata", async (t) => {
  const { hud, ai } = await develop(t);
  await ai.gets(
    "find_api",
    { query: "player.state" },
    { matches: [{ declaration: "Sample.Player.Stance State { get; set; }" }], problems: [/GameOffsets/] },
  );
  const { members } = await ai.gets<{ members: string[] }>(
    "get_api_type",
    { type_name: "player" },
    { declaration: "class Sample.Player : Sample.Remote<string>" },
  );
  for (const member of [
    "System.Numerics.Vector2 Pos",
    "event System.Action<int?> Moved",
    "[Obsolete] float X { get; }",
    "Dictionary<string, long> Components { get; }",
    "Player()",
    "protected virtual bool TryRead<TKey>(TKey key, out T value, int[,] grid = …) // Remote",
  ])
    assert.ok(members.includes(member), `${member} is not in ${members}`);
  assert.doesNotMatch(members.join(), /Hidden/);
  await ai.gets("get_api_type", { type_name: "Stance" }, { members: ["Standing", "Running"] });
  await ai.fails("get_api_type", { type_name: "Playr" }, /Did you mean Player/);
  // The size of the stream of tables stands before its name.
  const dll = readFileSync(join(hud.root, "ExileCore.dll"));
  dll.writeUInt32LE(1 << 30, dll.indexOf("#~\0") - 4);
  hud.put("ExileCore.dll", dll);
  await ai.fails("find_api", { query: "x" }, /no readable .NET metadata/);
  hud.put("ExileCore.dll", "MZ");
  await ai.fails("find_api", { query: "x" }, /no readable .NET metadata/);
  await ai.gets("scaffold_plugin", { plugin_name: "Anyway" });
});

test("the companion's writer is bounded on cyclic, endless and throwing objects", async (t) => {
  const { hud, ai } = await develop(t);
  const at = (path: string, content: unknown) => ai.gets("read_game_snapshot_path", { path }, { content });
  await ai.gets("read_runtime_status", {}, { exists: false });
  await ai.fails("read_game_snapshot", {}, /Press Capture snapshot/);
  simulate("snapshot", hud.root, "Player, Chain, Player.Address, Player.life, Player.Endless[500]");
  await at("Player.life.CurHP", 70);
  await at("Player.Endless[500]", 500);
  await ai.gets("read_runtime_status", {}, { content: { state: "snapshot_captured" } });
  await at("player", {
    State: "Running",
    Pos: { X: 1.5, Y: "NaN" },
    Address: undefined,
    Handle: "<native_pointer>",
    Components: { Life: "<native_pointer>" },
    Story: /^é{511}…$/,
    Self: { _truncated: "shown_elsewhere" },
    Broken: { _error: "InvalidOperationException" },
    Failing: [1, 2, { _error: "DivideByZeroException" }],
  });
  await at("Player.Endless[99]", 99);
  await at("Player.Endless.100", { _truncated: "collection_limit" });
  await at("Chain.Next.Next.Next.Next.Next", { _truncated: "depth_limit" });
  await at("Player.Address", { _error: "MissingMemberException" });
  await ai.fails("read_game_snapshot_path", { path: "Player.Poss.X" }, /no "Poss.X"[\s\S]*Pos, /);

  const chosen = join(hud.home, "tree.json");
  simulate("snapshot", hud.root, "Tree", chosen);
  assert.equal(readFileSync(chosen, "utf8").match(/"_type"|"Branches"/g)?.length, 500);
  assert.deepEqual(readdirSync(join(hud.root, "gamewarden")).sort(), [
    "game-snapshot.json",
    "paths.json",
    "runtime-status.json",
  ]);
  hud.put("gamewarden/paths.json", JSON.stringify({ "game-snapshot.json": `Z:${chosen.replaceAll("/", "\\")}` }));
  await ai.gets("read_game_snapshot", { section: "Tree" }, { snapshot_file: chosen, truncated: true });
});

test("the older bridge's files are filtered before they are limited", async (t) => {
  const { hud, ai } = await develop(t);
  const items = Array.from({ length: 5000 }, (_, n) => ({ Name: `Orb ${n}`, Mods: [{ Tier: n }] }));
  const shortcuts = { PlayerInventory: { Items: "shorter key", Size: 60 }, "PlayerInventory.Items": items };
  hud.put("Plugins/Source/ExileApiPluginDev/game-snapshot.json", JSON.stringify({ profile: "Overview", shortcuts }));
  await ai.gets(
    "inspect_game_snapshot",
    { query: "ORB 4999", max_entries: 1 },
    { profile: "Overview", entries: [{ path: "PlayerInventory.Items[4999].Name" }] },
  );
  await ai.gets("inspect_game_snapshot", {}, { entry_count: 25_004, truncated_index: true });
  await ai.gets("read_game_snapshot_path", { path: "PlayerInventory.Items[4999].Mods[0].Tier" }, { content: 4999 });
  await ai.gets(
    "read_game_snapshot",
    {},
    { truncated: true, content: { shortcuts: { "PlayerInventory.Items": { _omitted: 5000 } } } },
  );
  await ai.gets(
    "read_game_snapshot",
    { section: "PlayerInventory.Items", cursor: "4999" },
    { content: [{ Name: "Orb 4999" }] },
  );
  await ai.gets(
    "read_game_snapshot",
    { section: "PlayerInventory.Items" },
    { content: { 0: { Mods: [{ Tier: 0 }] } }, nextCursor: /./ },
  );
  hud.put("Plugins/Source/ExileApiPluginDev/runtime-status.json", '{"schemaVersion": 1, "sta');
  await ai.fails("read_runtime_status", {}, /not valid JSON[\s\S]*being written/);
});
