// Small is the stand-in's world of 11 MB with 200 log lines, and large that of 98 MB with 20,000.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Named, Scene } from "../answers.ts";
import { StandIn } from "../standin.ts";
import { User } from "../user.ts";
import type { Setting, Use } from "./round.ts";

const MONSTERS = ["Adult Red Dragon", "Lich", "Owlbear", "Mimic", "Vampire", "Bandit Captain", "Gelatinous Cube"];
const WORDS = ["poison", "silver sword", "opportunity attack", "darkvision", "healing", "invisible", "long rest"];

export async function foundry(isLarge: boolean): Promise<Setting> {
  const server = await StandIn.start({ scale: isLarge ? 9 : 1 });
  const user = new User(server.url);
  user.env.FOUNDRY_LOG_DIR = user.home;
  user.setPolicy(
    ['"foundry.write"', '"foundry.write.document"'].map((name) => `[capability.${name}]\nmode = "allow"\n`).join(""),
  );
  const line = (n: number) => {
    const [level, message] = n % 9 ? ["info", `Updated Actor ${n}`] : ["error", `ENOENT: no such file, map${n}.webp`];
    return `${JSON.stringify({ level, message, timestamp: new Date(Date.now() - 1e5 + n).toISOString() })}\n`;
  };
  writeFileSync(
    join(user.home, "debug.log"),
    Array.from({ length: isLarge ? 20_000 : 200 }, (_, n) => line(n)).join(""),
  );
  async function round(use: Use, n: number) {
    await read(use, n);
    await write(use, n);
    // The hub goes on indexing and compressing after its first answers.
    if (n === 0) await sleep(isLarge ? 8000 : 1000);
  }
  const finale = (use: Use) => use("refresh_world_data");
  return { user, toolsets: "foundry", round, finale, close: () => Promise.all([user.leave(), server.kill()]) };
}

async function read(use: Use, n: number) {
  const [name, query] = [MONSTERS[n % MONSTERS.length], WORDS[n % WORDS.length]];
  for (const tool of ["search_world", "search_journals", "search_items", "search_compendium", "lookup_rule"])
    await use(tool, { query });
  await use("search_actors", { query: name });
  const { id } = await use("get_actor_details", { actorId: name });
  await use("get_document", { uuid: `Actor.${id}` });
  await use("get_journal", { journalId: "Chapter 9: Combat" });
  for (const tool of ["get_world_summary", "get_users", "get_chat_messages", "get_combat_state"]) await use(tool);
  for (const tool of ["get_health_status", "get_system_health", "get_recent_logs", "diagnose_errors"]) await use(tool);
  await use("search_logs", { query: "ENOENT" });
  await use("wait_for_events", { timeoutSeconds: 0 });
  await use("roll_dice", { formula: "4d6kh3 + @prof", actorId: id });
  await use("roll_table", { tableId: "Wand of Wonder" });
  await use("generate_npc", { level: 1 + (n % 20) });
  await use("generate_loot", { challengeRating: n % 20, treasureType: "hoard" });
}

async function write(use: Use, n: number) {
  const { tokens } = await use<Scene>("get_scene_info");
  const [actorId, tokenId] = [tokens[0]?.actorId, tokens[4]?.id];
  await use("apply_damage", { tokenId, amount: 1, healing: n % 2 === 1 });
  await use("apply_status_effect", { tokenId, statusId: "prone", active: n % 2 === 0 });
  await use("move_token", { tokenId, x: 100 * (n % 30), y: 900 });
  await use("update_actor_attributes", { actorId, patch: { "currency.gp": 500 + n } });
  const source = { type: "compendium", itemId: "Spyglass" };
  const { itemId } = await use("create_actor_item", { actorId, source });
  await use("update_actor_item", { actorId, itemId, patch: { quantity: 2 } });
  await use("delete_actor_item", { actorId, itemId });
  await use("send_chat_message", { content: `Round **${n}**` });
  await use("create_journal_entry", {
    name: `Notes ${n}`,
    pages: [{ name: "A", content: "It rains.\n\n".repeat(50) }],
  });
  await use("modify_document", { action: "delete", uuid: `JournalEntry.Notes ${n}` });
  await use("end_combat");
  const { combatants } = await use<{ combatants: Named[] }>("start_combat", { rollInitiative: true });
  await use("set_initiative", { combatantId: combatants[0]?.id, initiative: 31 });
  await use("next_turn");
  await use("import_actors", { actors: ["Ogre"], count: 3 });
  await use("undo");
}
