// Prints the table of core snapshots in docs/performance.md: npm run bench:exile
import { spawnSync } from "node:child_process";
import { rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { median, medians, row, shown, timed } from "./figures.ts";
import { Overlay, writeArchive } from "./overlay.ts";
import { memoryOf } from "./strain.ts";
import { call } from "./user.ts";

row(
  "Members",
  "Each",
  "Format",
  "`tar -tf`",
  "First find",
  "Ratio",
  "After a restart",
  "Later, few",
  "Later, all",
  "Ratio",
  "HTTP",
  "CLI",
  "Hub's peak, MiB",
);
row("---:", "---:", "---", ...Array(10).fill("---:"));
for (const [members, size, format] of [
  [20_000, 512, "PAX"],
  [200_000, 512, "PAX"],
  [200_000, 512, "USTAR"],
  [8192, 1 << 20, "PAX"],
] as const) {
  const hud = new Overlay();
  const path = join(hud.root, "snapshots/a.exapisnap");
  writeArchive(path, members, size, format);
  const stdio = await hud.connect("legacy");
  const args = (...include_terms: string[]) => ({ snapshot_name: "a.exapisnap", include_terms, limit: 20 });
  const find = (...terms: string[]) => call(stdio, "find_core_snapshot_paths", args(...terms));
  const inNewHub = async () => {
    hud.run("hub", "stop");
    await call(stdio, "list_core_snapshots");
    const start = performance.now();
    await find("group5/", "ff000");
    return performance.now() - start;
  };
  const [tars, firsts, restarts]: [number[], number[], number[]] = [[], [], []];
  for (let round = 0; round < 7; round++) {
    utimesSync(path, round, round);
    rmSync(join(hud.home, "cache"), { recursive: true, force: true });
    tars.push(timed(() => spawnSync("tar", ["-tf", path], { stdio: "ignore" })));
    if (round > 0) firsts.push(await inNewHub());
    if (round > 0 && round < 6) restarts.push(await inNewHub());
  }
  const [few = 0, all = 0] = await medians([() => find("group5/", "ff000"), () => find(".bin")]);
  const peak = memoryOf(hud.hub().pid, "VmHWM");
  const http = await hud.connectOver(await hud.serveHttp(), "legacy");
  const others = await medians([
    () => call(http, "find_core_snapshot_paths", args(".bin")),
    () => hud.run("call", "find_core_snapshot_paths", JSON.stringify(args(".bin"))),
  ]);
  const [tar, first] = [median(tars), median(firsts)];
  const figures = [tar, first, tar / first, median(restarts), few, all, tar / Math.max(few, all), ...others, peak];
  row(String(members), size < 1024 ? `${size} B` : "1 MiB", format, ...figures.map(shown));
  await hud.leave();
}
