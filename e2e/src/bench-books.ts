// Prints the table of compendiums and worlds on disk in docs/performance.md: npm run bench:books
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { writeUserData } from "./disk-world.ts";
import { median, medians, row, shown, timed } from "./figures.ts";
import { HELD_BACK } from "./rule-questions.ts";
import { StandIn } from "./standin.ts";
import { User } from "./user.ts";

const WORDS = "grapple dragon fire sword rest poison cover wolf darkness ritual trap shield".split(" ");

row("", "Ours, ms", "Beside", "Its ms", "Ratio");
row("---", "---:", "---", "---:", "---:");
const compare = (label: string, ours: number, other: string, theirs: number) =>
  row(label, shown(ours), other, shown(theirs), shown(theirs / ours));

for (const scale of [1, 9]) {
  const foundry = await StandIn.start({ scale });
  const user = new User(foundry.url);
  const firstSearch = () => {
    user.run("hub", "stop");
    user.run("foundry", "search", "dragon");
    return timed(() => user.run("foundry", "compendium", "dragon"));
  };
  const downloaded = firstSearch();
  compare(`First \`search_compendium\` from the cache, scale ${scale}`, firstSearch(), "With no cache", downloaded);
  const client = await user.connect("legacy");
  await sleep(5000);
  const ask = (name: string, queries: string[]) => async (n: number) => {
    const { isError } = await client.callTool({
      name,
      arguments: { query: queries[Math.floor(n / 3) % queries.length] },
    });
    if (isError) throw new Error(`${name} failed`);
  };
  const questions = HELD_BACK.map(([, question]) => question);
  const [journals = 0, packs = 0, rules = 0] = await medians([
    ask("search_journals", WORDS),
    ask("search_compendium", WORDS),
    ask("lookup_rule", questions),
  ]);
  compare(`Warm \`search_compendium\`, scale ${scale}`, packs, "`search_journals`", journals);
  compare(`Warm \`lookup_rule\`, scale ${scale}`, rules, "`search_journals`", journals);
  await Promise.all([user.leave(), foundry.kill()]);
}

const scratch = mkdtempSync(join(tmpdir(), "gamewarden-bench-"));
const { world, types } = await writeUserData(scratch);
const user = new User("", "", "");
const [ours, theirs] = [[], []] as [number[], number[]];
for (let round = 0; round < 5; round++) {
  ours.push(timed(() => user.run("--world", world, "foundry", "search", "dragon")));
  user.run("hub", "stop");
  const copy = join(scratch, `copy${round}`);
  cpSync(join(world, "data"), copy, { recursive: true });
  const unpack = `import { extractPack } from "@foundryvtt/foundryvtt-cli";
    for (const key of ${JSON.stringify(Object.keys(types))}) await extractPack(process.argv[1] + "/" + key, process.argv[1] + "/out/" + key);`;
  theirs.push(timed(() => execFileSync(process.execPath, ["--input-type=module", "--eval", unpack, copy])));
}
compare(
  "Opening a world on disk and searching its text",
  median(ours),
  "The official CLI unpacking it",
  median(theirs),
);
await user.leave();
rmSync(scratch, { recursive: true });
