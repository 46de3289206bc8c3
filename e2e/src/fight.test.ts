// A whole fight through the official client, while a second connection checks the server and gets in the way.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Named, Scene, Sheet } from "./answers.ts";
import { Editor } from "./editor.ts";
import { StandIn } from "./standin.ts";
import { call, type Era, eventually, User } from "./user.ts";

interface Stored {
  _id: string;
  name: string;
}
interface Token extends Stored {
  x: number;
  delta: { system: { attributes?: { hp: { value: number } } }; effects: Stored[]; items: Stored[] };
}
interface Combat extends Stored {
  round: number;
  combatants: { tokenId: string; hidden: boolean; initiative: number }[];
}

/** The order of a list of documents means nothing to Foundry. */
function sorted(_key: string, value: unknown): unknown {
  if (Array.isArray(value)) return value.toSorted((a, b) => String(a?._id).localeCompare(String(b?._id)));
  return value && typeof value === "object" ? Object.fromEntries(Object.entries(value).sort()) : value;
}

for (const [build, era] of [
  ["13.348", "legacy"],
  ["14.365", "auto"],
  ["14.369", "legacy"],
] as [string, Era][]) {
  test(`a fight is run and taken back on Foundry ${build}`, async (t) => {
    const foundry = await StandIn.start({ build });
    const user = new User(foundry.url);
    user.env.FOUNDRY_WRITE_ENABLED = "true";
    const [client, editor] = [await user.connect(era), await Editor.beside(user, foundry.url)];
    t.after(() => Promise.all([editor.close(), user.leave(), foundry.kill()]));
    const stored = <T = Stored>(type: string, query = {}) => editor.modify<T>(type, "get", { query });
    const types = ["Actor", "Scene", "Combat", "JournalEntry", "ChatMessage", "Folder"];
    const world = async () => JSON.stringify(await Promise.all(types.map((type) => stored(type))), sorted);
    const first = await world();

    const used = new Set(["undo"]);
    let writes = 0;
    const write = async <T>(name: string, args: Record<string, unknown> = {}) => {
      assert.match((await call(client, name, { ...args, dryRun: true })).asText, /dryRun/);
      used.add(name);
      writes++;
      return call<T>(client, name, args);
    };
    const scene = await call<Scene>(client, "get_scene_info");
    const [hero, goblin, other, hidden] = [0, 4, 5, -1].map((at) => scene.tokens.at(at));
    assert.ok(hero && goblin && other && hidden?.hidden && goblin.name === "Goblin");
    const token = async ({ id }: Named) => {
      const [found] = await editor.modify<Token>("Token", "get", {
        parentUuid: `Scene.${scene.id}`,
        query: { _id: id },
      });
      assert.ok(found);
      return found;
    };
    const current = async () => (await call<{ current: string }>(client, "get_combat_state")).current;
    const { cursor } = await call<{ cursor: string }>(client, "wait_for_events", { timeoutSeconds: 0 });

    await write("start_combat", {
      another: true,
      rollInitiative: true,
      tokenIds: [hero, goblin, hidden].map((it) => it.id),
    });
    const [combat, ...rivals] = await stored<Combat>("Combat", { active: true });
    assert.deepEqual([rivals, combat?.combatants.map((it) => it.hidden)], [[], [false, false, true]]);
    const acting = await current();
    await write("set_initiative", { combatantId: acting === "Goblin" ? hero.id : goblin.id, initiative: 99 });
    assert.equal(await current(), acting);
    for (let turn = 0; turn < 3; turn++) await write("next_turn");
    assert.deepEqual([await current(), (await stored<Combat>("Combat", { active: true }))[0]?.round], [acting, 2]);

    await write("move_token", { tokenId: hero.id, x: 15, y: 9, unit: "cells" });
    await write("roll_dice", { formula: "1d20 + @abilities.str.mod + @prof", actorId: hero.id, post: "public" });
    await write("apply_damage", { tokenIds: [goblin.id, other.id], amount: 3, damageType: "slashing" });
    await write("apply_status_effect", { tokenId: goblin.id, statusId: "prone" });
    await write("apply_status_effect", { tokenId: hero.id, statusId: "exhaustion", level: 2 });
    await write("update_actor_attributes", { actorId: hero.id, patch: { "currency.gp": 77 } });
    await write("delete_actor_item", { actorId: goblin.id, itemId: "Scimitar" });
    const source = { type: "compendium", compendiumId: "dnd5e.items", itemId: "Vorpal Scimitar" };
    const { itemId } = await write<{ itemId: string }>("create_actor_item", { actorId: hero.id, source });
    await write("update_actor_item", { actorId: hero.id, itemId, patch: { equipped: true, rarity: null } });
    await write("send_chat_message", { content: "Yield!", speaker: "Goblin", whisper: ["Player"] });
    await write("modify_document", {
      action: "create",
      documentType: "Folder",
      data: { name: "Fights", type: "JournalEntry" },
    });
    await write("create_journal_entry", {
      name: "Ambush",
      folder: "Fights",
      pages: [{ name: "Loot", content: "A *sword*" }],
    });
    await write("import_actors", {
      actors: ["Ogre", "Compendium.dnd5e.heroes.Actor.kfzBL0q1Y7LgGs2x"],
      near: goblin.id,
    });
    await write("generate_npc", { seed: "1", save: true });
    await write("generate_loot", { seed: "1", treasureType: "hoard", giveTo: hero.id });
    await write("end_combat");

    const { delta } = await token(goblin);
    assert.deepEqual(
      [delta.system.attributes?.hp.value, delta.effects[0]?._id, await editor.hp("Goblin")],
      [4, "dnd5eprone000000", 7],
    );
    assert.equal((await token(hero)).x, 1500);
    assert.deepEqual(
      (await call<Sheet>(client, "get_actor_details", { actorId: goblin.id })).attacks.map((it) => it.name),
      ["Shortbow"],
    );
    const { events } = await call<{ events: { type: string }[] }>(client, "wait_for_events", { cursor });
    assert.equal(events.map((it) => it.type).join(" "), "turn turn turn turn move chat hp hp chat turn");
    const { tools } = await client.listTools();
    assert.deepEqual(
      tools.filter(
        (it) => !it.annotations?.readOnlyHint && !/_job$|_provider_tool$/.test(it.name) && !used.has(it.name),
      ),
      [],
    );

    const setHp = async (value: number) => {
      const parentUuid = `Scene.${scene.id}.Token.${other.id}`;
      await editor.modify("ActorDelta", "update", {
        parentUuid,
        updates: [{ _id: other.id, "system.attributes.hp.value": value }],
      });
      await eventually(
        async () => (await call<Sheet>(client, "get_actor_details", { actorId: other.id })).hp.value === value,
      );
    };
    await setHp(1);
    let conflicts = 0;
    for (; writes > 0; writes--) {
      const { isError, content } = await client.callTool({ name: "undo", arguments: {} });
      if (!isError) continue;
      assert.match(JSON.stringify(content), /was left at 4, and is now 1/);
      assert.equal((await token(goblin)).delta.system.attributes?.hp.value, 4);
      conflicts++;
      await setHp(4);
      await call(client, "undo");
    }
    assert.ok(conflicts === 1 && (await world()) === first, "the world is not as it was");
  });
}

test("a subscription tells of a change in both eras", async (t) => {
  const user = new User();
  user.env.FOUNDRY_WRITE_ENABLED = "true";
  t.after(() => user.leave());
  for (const era of ["legacy", "auto"] as const) {
    const [client, uri] = [await user.connect(era, "--demo"), "foundry://combat"];
    const told: string[] = [];
    client.setNotificationHandler("notifications/resources/updated", ({ params }) => void told.push(params.uri));
    await (era === "legacy" ? client.subscribeResource({ uri }) : client.listen({ resourceSubscriptions: [uri] }));
    await call(client, "next_turn");
    await eventually(() => told.includes(uri));
  }
});
