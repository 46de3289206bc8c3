// Prints the tables of docs/performance.md: npm run bench -- [--rounds N] [--peer 'COMMAND']
// The peer's command must start foundryvtt-mcp on stdio. Linux only.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { median, row, shown, timed } from "./figures.ts";
import { StandIn, shared } from "./standin.ts";
import { binary, eventually, User } from "./user.ts";

const { values: args } = parseArgs({ options: { peer: { type: "string" }, rounds: { type: "string", default: "3" } } });
const TOOLS = ["search_journals", "search_world", "search_actors", "get_actor_details", "get_world_summary"] as const;

interface Spread {
  p50_ms: number;
}
type Report = Record<(typeof TOOLS)[number], Spread & { correct: number; mean_answer_bytes: number }> & {
  floor: { download: Spread };
  spawn_to_first_correct_search: Spread;
  rss_mib: { peak: number; settled: number };
  error?: string;
};

function measure(user: User, url: string, command: string[], ...flags: string[]): Report {
  const script = [join(shared, "tools/mcp_bench.py"), `--url=${url}`, `--env=GAMEWARDEN_HOME=${user.home}`];
  return JSON.parse(spawnSync("python3", [...script, ...flags, "--", ...command], { encoding: "utf8" }).stdout);
}

for (const scale of [1, 9, 10]) {
  let foundry = await StandIn.start({ scale });
  const user = new User(foundry.url);
  const ours = [binary, "serve", "mcp"];
  const runs = { peer: [] as Report[], cold: [] as Report[], warm: [] as Report[] };
  for (let round = 0; round < (scale === 10 ? 1 : Number(args.rounds)); round++) {
    if (args.peer) runs.peer.push(measure(user, foundry.url, args.peer.split(" "), "--starts=3"));
    runs.cold.push(measure(user, foundry.url, ours, "--starts=3", `--stop=${binary} hub stop`));
    user.run("foundry", "search", "dragon");
    await sleep(3000);
    runs.warm.push(measure(user, foundry.url, ours, "--starts=3", "--settle=0"));
    user.run("hub", "stop");
  }
  const of = (reports: Report[], read: (report: Report) => number) =>
    median(reports.filter((it) => !it.error).map(read));
  const compare = (label: string, reports: Report[], read: (report: Report) => number) => {
    const [theirs, own] = [of(runs.peer, read), of(reports, read)];
    row(label, shown(theirs), shown(own), shown(theirs / own));
  };

  console.log(`\nScale ${scale}. ${runs.peer.find((report) => report.error)?.error ?? ""}\n`);
  row("", "foundryvtt-mcp", "Gamewarden", "Ratio");
  row("---", "---:", "---:", "---:");
  const first = (report: Report) => report.spawn_to_first_correct_search.p50_ms;
  compare("Cold start to first search, ms", runs.cold, first);
  compare("The same, in bare downloads", runs.cold, (report) => first(report) / report.floor.download.p50_ms);
  compare("New client of a warm hub, ms", runs.warm, first);
  for (const tool of TOOLS) {
    compare(`\`${tool}\`, just started, ms`, runs.cold, (report) => report[tool].p50_ms);
    compare(`\`${tool}\`, warm, ms`, runs.warm, (report) => report[tool].p50_ms);
    compare(`\`${tool}\`, bytes`, runs.warm, (report) => report[tool].mean_answer_bytes);
    compare(`\`${tool}\`, of 500 as expected`, runs.warm, (report) => report[tool].correct);
  }
  compare("Settled memory, MiB", runs.cold, (report) => report.rss_mib.settled);
  compare("Peak memory, MiB", runs.cold, (report) => report.rss_mib.peak);

  const command = (...words: string[]) => timed(() => user.run("foundry", ...words));
  row("Command: first `search`, with all text, ms", "", shown(command("search", "dragon")), "");
  await sleep(3000);
  for (const words of [
    ["search", "dragon"],
    ["actor", "Goblin"],
    ["journal", "Chapter 9: Combat"],
    ["scene"],
    ["combat"],
    ["chat"],
  ]) {
    row(`Command: \`${words[0]}\`, ms`, "", shown(median(Array.from({ length: 21 }, () => command(...words)))), "");
  }
  await foundry.kill();
  foundry = await StandIn.start({ scale, port: foundry.port });
  const returned = performance.now();
  await eventually(() => JSON.parse(user.run("hub", "status", "--json")).foundry[0].status === "live");
  row("Live again after a restart, ms", "", shown(performance.now() - returned), "");
  await Promise.all([user.leave(), foundry.kill()]);
}
