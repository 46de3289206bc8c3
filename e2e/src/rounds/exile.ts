// Large is a hundred times small: 2,000 sources, 100,000 log lines, 1,000 errors, 50,000 items and 200,000 members.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { Overlay, simulate, writeArchive } from "../overlay.ts";
import type { Setting, Use } from "./round.ts";

export async function exile(isLarge: boolean): Promise<Setting> {
  const hud = new Overlay();
  const many = <T>(count: number, make: (n: number) => T) =>
    Array.from({ length: count * (isLarge ? 100 : 1) }, (_, n) => make(n));
  const radar = "Plugins/Source/Radar";
  hud.put(`${radar}/Radar.csproj`, "<TargetFramework>net10.0-windows</TargetFramework>", 900);
  const source = (n: number) =>
    `class Part${n}\n{\n${"    void Draw() => Graphics.DrawText(Name, Pos);\n".repeat(150)}}`;
  many(20, (n) => hud.put(`Plugins/Source/${n < 20 ? "Radar" : `Other${n % 100}`}/Part${n}.cs`, source(n), 900));
  const error = (n: number) =>
    `[10:00:00, ${join(hud.root, radar)}/Part${n % 20}.cs(${3 + (n % 150)}, 9)] CS0103: No ${n}`;
  hud.put(`${radar}/Errors.txt`, many(10, error).join("\n"));
  const entry = (n: number) =>
    `2026-03-01 10:00:00.250 +00:00 [${n % 7 ? "INF" : "ERR"}] ${n % 3 ? "Other" : "Radar"}, Render -> tick ${n % 500}\r\n`;
  hud.put("Logs/Verbose20260301.log", many(1000, entry).join(""));
  simulate("snapshot", hud.root, "Player");
  const shortcuts = { Items: many(500, (n) => ({ Name: `Orb ${n}`, Mods: [{ Tier: n }] })) };
  hud.put("gamewarden/game-snapshot.json", JSON.stringify({ profile: "Overview", shortcuts }));
  writeArchive(join(hud.root, "snapshots/a.exapisnap"), many(2000, Number).length, 512, "PAX");

  async function round(use: Use, n: number) {
    const [plugin, snapshot] = [{ plugin_name: "Radar" }, { snapshot_name: "a.exapisnap" }];
    for (const tool of ["discover_environment", "read_runtime_status", "read_game_snapshot", "list_core_snapshots"])
      await use(tool);
    for (const tool of ["prepare_reload", "read_last_build_errors", "read_plugin_log"]) await use(tool, plugin);
    await use("find_api", { query: "player" });
    await use("get_api_type", { type_name: "Player" });
    await use("find_plugin_examples", { query: `class Part${1999 - n}` });
    await use("inspect_game_snapshot", { query: `orb ${400 + n}` });
    await use("read_game_snapshot_path", { path: `Items[${n}]` });
    await use("inspect_core_snapshot", snapshot);
    await use("find_core_snapshot_paths", { ...snapshot, include_terms: [`group${n}/`] });
    await use("read_core_snapshot_member", { ...snapshot, path: "memory/Group0/00007FF600000000.bin" });
    for (const made of [await use("scaffold_plugin", { plugin_name: "Fresh" }), await use("install_companion")])
      for (const path of [made.source_link, made.workspace]) rmSync(path ?? "", { recursive: true });
  }
  return { user: hud, toolsets: "exile", round, close: () => hud.leave() };
}
