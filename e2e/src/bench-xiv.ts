// Prints the FFXIV tables in docs/performance.md: npm run bench:xiv
import { setTimeout as sleep } from "node:timers/promises";
import { median, medians, quantile, row, shown } from "./figures.ts";
import { Game } from "./game.ts";
import { call, User } from "./user.ts";

const FRAME = 1000 / 60;
const spread = (numbers: number[]) => [median(numbers), quantile(numbers, 0.95), quantile(numbers, 0.99)];

const user = new User();
const game = new Game(user);
await game.load("Gamewarden");
const { stdio, ways } = await user.ways();

row("Read", "Through", "Median", "95%", "99%");
row("---", "---", "---:", "---:", "---:");
for (const tool of ["get_player_context", "get_nearby_interactables"]) {
  for (const [name, way] of Object.entries(ways)) {
    const times: number[] = [];
    for (let n = 0; n < 300; n++) {
      // So that calls meet every part of a frame.
      await sleep((n * 7) % FRAME);
      const start = performance.now();
      await way(tool, {});
      times.push(performance.now() - start);
    }
    row(`\`${tool}\``, name, ...spread(times).map(shown));
  }
}

async function framesDuring(name: string, work: () => Promise<unknown>) {
  await game.tell("frames");
  await work();
  const costs = await game.tell<number[]>("frames");
  row(name, String(costs.length), ...spread(costs).map(shown));
}

const search = { sheet: "Big", query: "no row says this" };
console.log();
row("The core's share of a frame", "Frames", "Median", "95%", "99%");
row("---", "---:", "---:", "---:", "---:");
await framesDuring("Idle", () => sleep(10_000));
await framesDuring("While 50,000 rows are read", async () => {
  let cursor: string | undefined;
  do ({ nextCursor: cursor } = await call<{ nextCursor?: string }>(stdio, "game_data_search", { ...search, cursor }));
  while (cursor);
});

const searches = {
  "Text, no match": search,
  "Text, 100 rows": { sheet: "Big", query: "4", limit: 100 },
  "`where`": { sheet: "Big", where: '{"field": "Price", "operator": "eq", "value": 4321}' },
};
console.log();
row("Repeated search of 50,000 rows", ...Object.keys(ways));
row("---", "---:", "---:", "---:");
for (const [name, args] of Object.entries(searches))
  row(name, ...(await medians(Object.values(ways).map((way) => () => way("game_data_search", args)))).map(shown));

await game.quit();
await user.leave();
