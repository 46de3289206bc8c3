// lookup_rule on the SRD packs. The figures in docs/performance.md are the ones that this prints.
import assert from "node:assert/strict";
import { test } from "node:test";
import { HELD_BACK, TUNING } from "./rule-questions.ts";
import { StandIn } from "./standin.ts";
import { call, User } from "./user.ts";

for (const [name, questions] of Object.entries({ tuning: TUNING, "held-back": HELD_BACK })) {
  test(`nine in ten of the ${name} questions are answered by one of three sections`, async (t) => {
    const foundry = await StandIn.start();
    const user = new User(foundry.url);
    t.after(() => Promise.all([user.leave(), foundry.kill()]));
    const client = await user.connect("auto");
    const places: number[] = [];
    for (const [edition, query, titles] of questions) {
      const { sections } = await call<{ sections: { title: string; text: string }[] }>(client, "lookup_rule", {
        query,
        edition,
      });
      places.push(sections.findIndex(({ title, text }) => titles.test(title) && text.length > 40));
    }
    const [first, any] = [places.filter((place) => place === 0).length, places.filter((place) => place >= 0).length];
    t.diagnostic(`top 1: ${first}, top 3: ${any}, of ${places.length}`);
    assert.ok(any >= places.length * 0.9);
  });
}
