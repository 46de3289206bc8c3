// Prints the table of jobs in docs/performance.md: npm run bench:jobs
import type { Job, JobDetail } from "./answers.ts";
import { median, medians, row, shown } from "./figures.ts";
import { call, User } from "./user.ts";

const user = new User();
const client = await user.connect("legacy", "--demo");
const STEP = { tool: "roll_dice", args: { formula: "1d6" } };

async function perStep(count: number): Promise<number> {
  const steps = Array.from({ length: count }, (_, n) =>
    n === 0 ? STEP : { ...STEP, args: { formula: `1d6 + {{s${n}.total}}` } },
  );
  const start = performance.now();
  const { id } = await call<Job>(client, "start_job", { name: "bench", steps });
  const { job } = await call<JobDetail>(client, "get_job", { id, wait_seconds: 40, log_lines: 0 });
  if (job.state !== "completed") throw new Error(JSON.stringify(job));
  return (performance.now() - start) / count;
}

row("Stored jobs", "A step of 100", "A step of 1,000", "Ratio", "A direct call", "`list_jobs`");
row(...Array(6).fill("---:"));
for (const stored of [0, 10_000]) {
  for (let n = 0; n < stored; n++) await perStep(1);
  const [short, long]: [number[], number[]] = [[], []];
  for (let round = 0; round < 9; round++) {
    short.push(await perStep(100));
    long.push(await perStep(1_000));
  }
  const calls = await medians([
    () => call(client, STEP.tool, STEP.args),
    () => call(client, "list_jobs", { limit: 10 }),
  ]);
  row(String(stored), ...[median(short), median(long), median(short) / median(long), ...calls].map(shown));
}
await user.leave();
