// Prints the tables of docs/tool-times.md: npm run bench:tools -- [--rounds N] [foundry|xiv|exile|jobs]...
import { parseArgs } from "node:util";
import { median, row, shown } from "./figures.ts";
import { exile } from "./rounds/exile.ts";
import { foundry } from "./rounds/foundry.ts";
import { jobs } from "./rounds/jobs.ts";
import { type Figures, play, WAYS } from "./rounds/round.ts";
import { xiv } from "./rounds/xiv.ts";

const { values, positionals } = parseArgs({
  options: { rounds: { type: "string", default: "9" } },
  allowPositionals: true,
});
const cells = (it?: Figures) => [...WAYS.map((way) => shown(median(it?.[way] ?? []))), String(median(it?.bytes ?? []))];

for (const [name, open] of Object.entries({ foundry, xiv, exile, jobs })) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  const small = await play(await open(false), Number(values.rounds));
  const large = await play(await open(true), Number(values.rounds));
  console.log(`\n## ${name}\n`);
  row("Tool", "Small: stdio", "HTTP", "CLI", "Bytes", "Large: stdio", "HTTP", "CLI", "Bytes", "First call");
  row("---", ...Array(9).fill("---:"));
  for (const tool of [...small.keys()].sort())
    row(`\`${tool}\``, ...cells(small.get(tool)), ...cells(large.get(tool)), shown(large.get(tool)?.first ?? 0));
}
