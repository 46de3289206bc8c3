// The benchmark's rounds, once: they fail if a listed tool is in none.
import assert from "node:assert/strict";
import { test } from "node:test";
import { exile } from "./rounds/exile.ts";
import { foundry } from "./rounds/foundry.ts";
import { jobs } from "./rounds/jobs.ts";
import { play, WAYS } from "./rounds/round.ts";
import { xiv } from "./rounds/xiv.ts";

for (const open of [foundry, xiv, exile, jobs]) {
  test(`each tool of ${open.name} answers over stdio, over HTTP and as a command`, async () => {
    const figures = [...(await play(await open(false), 1)).values()];
    assert.ok(figures.length > 0 && figures.every((it) => WAYS.every((way) => it[way].length === 1)));
  });
}
