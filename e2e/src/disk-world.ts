// Writes the shared dnd5e documents into a user data folder, with Foundry's official CLI.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { shared } from "./standin.ts";

export interface Stored {
  _id: string;
  _key?: string;
  name?: string;
  [field: string]: unknown;
}

interface Cli {
  compilePack(source: string, database: string, options?: { nedb?: boolean }): Promise<void>;
  extractPack(database: string, folder: string): Promise<void>;
}

/** It comes without types. */
const CLI = "@foundryvtt/foundryvtt-cli";
export const cli: Cli = await import(CLI);

export function documentsOf(pack: string): Stored[] {
  const lines = gunzipSync(readFileSync(join(shared, `data/dnd5e/${pack}.jsonl.gz`))).toString();
  return lines
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

export async function compile(documents: Stored[], database: string, options = {}): Promise<void> {
  const source = `${database} source`;
  mkdirSync(source, { recursive: true });
  for (const document of documents) writeFileSync(join(source, `${document._id}.json`), JSON.stringify(document));
  await cli.compilePack(source, database, options);
  rmSync(source, { recursive: true });
}

function sceneWith(actor: Stored): Stored {
  const item = {
    _id: "tokenItem0000000",
    _key: "!scenes.tokens.delta.items!s.t.d.tokenItem0000000",
    name: "Stolen Spoon",
    type: "loot",
    effects: [],
  };
  const delta = {
    _id: "d",
    _key: "!scenes.tokens.delta!s.t.d",
    system: { attributes: { hp: { value: 2 } } },
    items: [item],
    effects: [],
  };
  const tokens = [{ _id: "t", _key: "!scenes.tokens!s.t", name: "Sneak", actorId: actor._id, actorLink: false, delta }];
  return { _id: "s", _key: "!scenes!s", name: "Cave", active: true, tokens };
}

/** Returns the world's folder, and each of its collections with its document type. */
export async function writeUserData(root: string) {
  const [world, system] = [join(root, "Data/worlds/my world"), join(root, "Data/systems/dnd5e")];
  const all = ["monsters", "heroes", "items", "rules", "tables"].flatMap(documentsOf);
  const goblin = all.find(({ name }) => name === "Goblin");
  all.push(...(goblin ? [sceneWith(goblin)] : []));
  all.push({ _id: "u", _key: "!users!u", name: "Gamemaster", role: 4, password: "hash", passwordSalt: "salt" });
  const types = {
    actors: "Actor",
    items: "Item",
    journal: "JournalEntry",
    tables: "RollTable",
    scenes: "Scene",
    folders: "Folder",
    users: "User",
  };
  for (const key of Object.keys(types)) {
    await compile(
      all.filter(({ _key }) => _key?.startsWith(`!${key}!`)),
      join(world, "data", key),
    );
  }
  const packs = Object.entries({ spells: "Item", content24: "JournalEntry" }).map(([name, type]) => ({
    name,
    type,
    path: `packs/${name}`,
  }));
  for (const { name, path } of packs) await compile(documentsOf(name), join(system, path));
  writeFileSync(join(system, "system.json"), JSON.stringify({ id: "dnd5e", version: "5.3.3", packs }));
  writeFileSync(
    join(world, "world.json"),
    JSON.stringify({ id: "my world", title: "On Disk", system: "dnd5e", coreVersion: "13.348" }),
  );
  return { world, system, types };
}
