// Databases from Foundry's official CLI and the real LevelDB, against what those tools read back.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import type { Client } from "@modelcontextprotocol/client";
import { ClassicLevel } from "classic-level";
import type { Sheet } from "./answers.ts";
import { cli, compile, documentsOf, type Stored, writeUserData } from "./disk-world.ts";
import { call, eventually, User } from "./user.ts";

const scratch = mkdtempSync(join(tmpdir(), "gamewarden disk "));
const root = join(scratch, "Foundry VTT");
const user = new User("", "", "");
let folders: Awaited<ReturnType<typeof writeUserData>>;
let client: Client;

const open = (key: string) =>
  new ClassicLevel<string, Stored>(join(folders.world, "data", key), { valueEncoding: "json" });

function snapshot(): string[] {
  const files = readdirSync(root, { recursive: true, encoding: "utf8" }).map((name) => join(root, name));
  const digest = (file: string) =>
    statSync(file).isFile() ? createHash("sha256").update(readFileSync(file)).digest("hex") : "";
  return files.map((file) => `${file} ${statSync(file).mtimeMs} ${digest(file)}`).sort();
}

const withoutKeys = (json: string): Stored => JSON.parse(json, (key, value) => (key === "_key" ? undefined : value));

/** Unpacks a copy, since the CLI writes to what it opens. */
async function official(database: string): Promise<Stored[]> {
  const folder = mkdtempSync(join(scratch, "read"));
  const [copy, out] = [join(folder, "copy"), join(folder, "out")];
  cpSync(database, copy, { recursive: true });
  await cli.extractPack(copy, out);
  return readdirSync(out).map((name) => withoutKeys(readFileSync(join(out, name), "utf8")));
}

/** Asks for each field, and for the parts of one that is too large for an answer. */
async function assertSame(uuid: string, expected: object, above = ""): Promise<void> {
  // The CLI adds an empty list for each kind of child that a document lacks.
  const fields = Object.entries(expected).filter(([, value]) => !(Array.isArray(value) && value.length === 0));
  if (fields.length === 0) return;
  const answer = await call<{ fields: Record<string, unknown>; nextCursor?: string; omitted?: string[] }>(
    client,
    "get_document",
    {
      uuid,
      fields: fields.map(([key]) => above + key),
    },
  );
  for (const [key, value] of fields) {
    const found = answer.fields[above + key];
    const childType = { items: "Item", pages: "JournalEntryPage", results: "TableResult", effects: "ActiveEffect" }[
      above + key
    ];
    if (childType && Array.isArray(value)) {
      const ids = await call<{ fields: object }>(client, "get_document", { uuid, fields: [`${key}._id`] });
      assert.deepEqual(
        Object.values(ids.fields)[0],
        value.map((child) => child._id),
        uuid,
      );
      for (const child of value) await assertSame(`${uuid}.${childType}.${child._id}`, child);
    } else if (found !== undefined && !answer.nextCursor && !answer.omitted) {
      assert.deepEqual(found, value, `${uuid} ${above}${key}`);
    } else if (fields.length > 1) {
      await assertSame(uuid, { [key]: value }, above);
    } else if (typeof value === "string" || Array.isArray(value)) {
      let whole = found as string;
      for (let cursor = answer.nextCursor; cursor;) {
        const next: typeof answer = await call(client, "get_document", { uuid, fields: [above + key], cursor });
        [whole, cursor] = [whole.concat(next.fields[above + key] as string), next.nextCursor];
      }
      assert.deepEqual(whole, value, `${uuid} ${above}${key}`);
    } else {
      await assertSame(uuid, value, `${above}${key}.`);
    }
  }
}

before(async () => {
  folders = await writeUserData(root);
  // Rounds of edits leave old versions and deletions in several tables, and the last ones only in the log.
  for (const round of [1, 2, 3, 4]) {
    const db = open("actors");
    const actors = await db.iterator({ gt: "!actors!", lt: "!actors!~" }).all();
    for (const [at, [key, actor]] of actors.entries()) {
      if (actor.name === "Goblin") continue;
      if (at % 29 === round) await db.del(key);
      else if (at % 7 === round)
        await db.put(key, { ...actor, name: `${actor.name} ${round}`, items: (actor.items as string[]).slice(1) });
    }
    if (round === 2) await db.compactRange("!", "~");
    await db.close();
  }
  user.env.FOUNDRY_WORLD = root;
  client = await user.connect("auto");
});
after(() => user.leave().then(() => rmSync(scratch, { recursive: true })));

test("every document equals what the official tools read, and no byte changes", async () => {
  const untouched = snapshot();
  const { counts } = await call<{ counts: Record<string, number> }>(client, "get_world_summary");
  for (const [key, type] of Object.entries(folders.types).filter(([key]) => key !== "users")) {
    const documents = await official(join(folders.world, "data", key));
    assert.ok(documents.length > 0 && [undefined, documents.length].includes(counts[key]), key);
    for (const document of documents) await assertSame(`${type}.${document._id}`, document);
  }
  const spells = (await official(join(folders.system, "packs/spells"))).filter(({ type }) => type === "spell");
  for (const spell of spells) await assertSame(`Compendium.dnd5e.spells.Item.${spell._id}`, spell);
  assert.equal(
    (await call<{ total: number }>(client, "search_compendium", { query: "*", filters: { itemType: "spell" } })).total,
    spells.length,
  );
  assert.equal((await call<Sheet>(client, "get_actor_details", { actorId: "Sneak" })).hp.value, 2);
  assert.match((await call(client, "lookup_rule", { query: "exhaustion" })).asText, /content24/);
  assert.doesNotMatch(
    (await call(client, "get_document", { uuid: "User.u", fields: ["password", "passwordSalt"] })).asText,
    /hash|salt"/,
  );
  assert.deepEqual(snapshot(), untouched);
});

test("it follows a database that another program holds open and compacts", async () => {
  const db = open("items");
  for (let n = 0; n < 30; n++) {
    await db.put("!items!new", {
      _id: "new",
      name: `Lamp ${n}`,
      type: "loot",
      system: { filler: "x".repeat(200_000) },
    });
    const compacting = n % 3 === 0 && db.compactRange("!", "~");
    await eventually(async () =>
      (await call<{ total: number }>(client, "search_items", { query: `Lamp ${n}`, carried: false })).asText.includes(
        `Lamp ${n}`,
      ),
    );
    await compacting;
  }
  await db.close();
});

test("a damaged file is named, and a log that was cut short is no damage", async () => {
  const folder = join(folders.world, "data/actors");
  const ask = async () => JSON.stringify(await client.callTool({ name: "refresh_world_data", arguments: {} }));
  for (const name of readdirSync(folder).filter((name) => /\.l(db|og)$|^MANIFEST|^CURRENT/.test(name))) {
    const bytes = readFileSync(join(folder, name));
    writeFileSync(
      join(folder, name),
      bytes.map((byte, at) => (at === 12 ? byte ^ 64 : byte)),
    );
    assert.match(await ask(), new RegExp(`${name} cannot be read`));
    writeFileSync(join(folder, name), name.endsWith(".log") ? bytes.subarray(0, -5) : bytes);
    assert.match(await ask(), /On Disk/);
  }
});

test("a manifest that has lost its end, and a missing log, are named too", async () => {
  const folder = join(folders.world, "data/journal");
  const [manifest = "", log = ""] = [/^MANIFEST/, /\.log$/].map((form) =>
    readdirSync(folder).find((name) => form.test(name)),
  );
  const ask = async () => JSON.stringify(await client.callTool({ name: "refresh_world_data", arguments: {} }));
  const bytes = readFileSync(join(folder, manifest));
  writeFileSync(join(folder, manifest), bytes.subarray(0, -3));
  assert.match(await ask(), new RegExp(`${manifest} cannot be read`));
  writeFileSync(join(folder, manifest), bytes);
  rmSync(join(folder, log));
  assert.match(await ask(), new RegExp(`${log} is missing`));
});

test("an NeDB file from the official CLI reads back the same", async () => {
  const database = join(folders.world, "data/tables");
  rmSync(database, { recursive: true });
  // Version 3.0.3 of the CLI cannot unpack such a file, so this compares with what it was given.
  const tables = documentsOf("tables").slice(0, 9);
  await compile(tables, `${database}.db`, { nedb: true });
  assert.equal((await call<{ counts: { tables: number } }>(client, "refresh_world_data")).counts.tables, 9);
  for (const table of tables) await assertSame(`RollTable.${table._id}`, withoutKeys(JSON.stringify(table)));
});
