// Every actor and journal of the dnd5e system's SRD packs.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import type { Client } from "@modelcontextprotocol/client";
import type { Found, Journal, Named, Sheet } from "./answers.ts";
import { StandIn } from "./standin.ts";
import { call, User } from "./user.ts";

// Armour class and hit points as printed, for worn armour, shields, Dexterity caps and natural armour.
// This work includes material taken from the System Reference Document 5.1 ("SRD 5.1") by Wizards of the Coast LLC and
// available at https://dnd.wizards.com/resources/systems-reference-document. The SRD 5.1 is licensed under the Creative
// Commons Attribution 4.0 International License available at https://creativecommons.org/licenses/by/4.0/legalcode.
const PRINTED: Record<string, [number, number]> = {
  Aboleth: [17, 135],
  "Adult Red Dragon": [19, 256],
  Archmage: [12, 99],
  Assassin: [15, 78],
  "Bandit Captain": [15, 65],
  Bugbear: [16, 27],
  Commoner: [10, 4],
  Druid: [11, 27],
  Erinyes: [18, 153],
  "Fire Giant": [18, 162],
  Gladiator: [16, 112],
  Gnoll: [15, 22],
  Goblin: [15, 7],
  Guard: [16, 11],
  Hobgoblin: [18, 11],
  Knight: [18, 52],
  Kobold: [12, 5],
  Lich: [17, 135],
  Ogre: [11, 59],
  Orc: [13, 15],
  Priest: [13, 27],
  Skeleton: [13, 13],
  Tarrasque: [25, 676],
  Veteran: [17, 58],
  Zombie: [8, 22],
};

let foundry: StandIn;
let user: User;
let client: Client;
before(async () => {
  foundry = await StandIn.start();
  user = new User(foundry.url);
  client = await user.connect("auto");
});
after(() => Promise.all([user.leave(), foundry.kill()]));

async function* paged<T extends { nextCursor?: string }>(tool: string, args: Record<string, unknown>) {
  let cursor: string | undefined;
  do {
    const page = await call<T>(client, tool, { ...args, cursor });
    assert.equal(page.incomplete, undefined);
    yield page;
    cursor = page.nextCursor;
  } while (cursor);
}

async function list(collection: "actors" | "journals"): Promise<Named[]> {
  const all = [];
  for await (const page of paged<Found>(`search_${collection}`, { query: "*", limit: 1000 }))
    all.push(...page[collection]);
  return all;
}

test("every actor has a stat block with known numbers and no markup", async () => {
  const actors = await list("actors");
  assert.equal(actors.length, 343);
  for (const { id, name } of actors) {
    for await (const sheet of paged<Sheet>("get_actor_details", { actorId: id })) {
      assert.ok([sheet.hp.value, sheet.hp.max, sheet.ac].every(Number.isInteger), name);
      assert.doesNotMatch(sheet.asText, /<\/?\w+>|\[\[|@UUID|&\w+[;[]|\bNaN\b|unknown/, name);
    }
  }
});

test("monsters have the armour class, hit points and attacks that the SRD prints", async () => {
  for (const [name, printed] of Object.entries(PRINTED)) {
    const sheet = await call<Sheet>(client, "get_actor_details", { actorId: name });
    assert.deepEqual([sheet.ac, sheet.hp.max], printed, name);
  }
  const { attacks } = await call<Sheet>(client, "get_actor_details", { actorId: "Adult Red Dragon" });
  const attack = (name: string) => attacks.find((it) => it.name === name);
  assert.deepEqual([attack("Bite")?.toHit, attack("Bite")?.damage], ["+14", "2d10 + 8 piercing + 2d6 fire"]);
  assert.deepEqual([attack("Fire Breath")?.save, attack("Fire Breath")?.damage], ["DC 21 dex", "18d6 fire"]);
});

test("every journal reads to its end as Markdown", async () => {
  let pages = 0;
  for (const { id, name } of await list("journals")) {
    const ids = new Set<string>();
    for await (const journal of paged<Journal>("get_journal", { journalId: id })) {
      for (const page of journal.pages) ids.add(page.id);
      assert.doesNotMatch(journal.asText, /<\/?\w+>|@UUID|@Embed|&\w+;|\(unknown\)/, name);
    }
    pages += ids.size;
  }
  assert.equal(pages, 407);
});
