// The official MCP clients against each build of the stand-in.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import type { Client } from "@modelcontextprotocol/client";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { Found, Named, Scene, Sheet } from "./answers.ts";
import { Editor } from "./editor.ts";
import { StandIn } from "./standin.ts";
import { call, type Era, eventually, User } from "./user.ts";

/** For each tool, arguments and something that its answer must say. */
const CALLS: Record<string, [Record<string, unknown>, RegExp]> = {
  diagnose_errors: [{}, /missing\|core/],
  generate_loot: [{ challengeRating: 9, treasureType: "hoard" }, /Compendium\.dnd5e\.items/],
  generate_npc: [{ level: 9, class: "wizard" }, /Mage/],
  get_actor_details: [{ actorId: "Adult Red Dragon" }, /HP 256\/256 · AC 19/],
  get_chat_messages: [{ limit: 3 }, /1d20 = /],
  get_combat_state: [{}, /current: .+/],
  get_document: [{ uuid: "Item.Longsword", fields: ["system.damage.base.denomination"] }, /: 8/],
  get_health_status: [{}, /standin/],
  get_journal: [{ journalId: "Appendix A: Conditions", page: "Blinded" }, /A blinded creature/],
  get_recent_logs: [{}, /Slow/],
  get_scene_info: [{}, /Goblin Ambush 1/],
  get_system_health: [{}, /1 of 2 online/],
  get_users: [{}, /Gamemaster\|gamemaster\|yes/],
  get_world_summary: [{}, /actors 343/],
  lookup_rule: [{ query: "how does grappling work?" }, /^# Grappl/],
  refresh_world_data: [{}, /Stand-in Campaign/],
  roll_dice: [{ formula: "2d1 + 3" }, /total: 5/],
  roll_table: [{ tableId: "Carpet of Flying" }, /Carpet of Flying \(\dx\d\)/],
  search_actors: [{ query: "red adult" }, /Adult Red Dragon/],
  search_compendium: [{ query: "fire", filters: { spellLevel: 3 } }, /Fireball/],
  search_items: [{ query: "sword", rarity: "legendary" }, /Vorpal/],
  search_journals: [{ query: "escaping a grapple" }, /Chapter 9|Appendix/],
  search_logs: [{ query: "does not" }, /total: 1/],
  search_world: [{ query: "owlbare" }, /Owlbear/],
  wait_for_events: [{ timeoutSeconds: 0 }, /cursor: \d+/],
  wait: [{ seconds: 0 }, /waited: 0/],
  start_job: [{ name: "Nap", steps: [{ tool: "wait", args: { seconds: 600 } }] }, /running/],
  pause_job: [{ id: "Nap" }, /paused/],
  update_job: [{ id: "Nap", action: "append", steps: [{ tool: "get_users" }] }, /0\/2/],
  resume_job: [{ id: "Nap" }, /running/],
  get_job: [{ id: "Nap" }, /s2 get_users: queued/],
  cancel_job: [{ id: "Nap" }, /cancelled/],
  list_jobs: [{}, /"Nap": cancelled/],
  list_provider_tools: [{}, /No provider offers a tool/],
};

function withLog(user: User): User {
  const entries = [
    { level: "warn", message: "Slow" },
    { level: "error", message: "Actor does not exist!" },
  ];
  writeFileSync(join(user.home, "debug.log"), entries.map((entry) => JSON.stringify(entry)).join("\n"));
  user.env.FOUNDRY_LOG_DIR = user.home;
  return user;
}

const ERAS: [Era, string][] = [
  ["legacy", "2025-11-25"],
  ["auto", "2026-07-28"],
];

for (const options of [{ build: "13.348" }, { build: "14.365" }, { build: "14.369", prefix: "/vtt" }]) {
  for (const [era, revision] of ERAS) {
    describe(`Foundry ${options.build}, MCP ${revision}`, () => {
      let foundry: StandIn;
      let user: User;
      let client: Client;
      before(async () => {
        foundry = await StandIn.start(options);
        user = withLog(new User(foundry.url));
        client = await user.connect(era);
      });
      after(() => Promise.all([user.leave(), foundry.kill()]));

      test("every tool and resource answers", async () => {
        assert.equal(client.getNegotiatedProtocolVersion(), revision);
        const { tools } = await client.listTools();
        assert.deepEqual(
          tools.map((tool) => tool.name),
          [...Object.keys(CALLS), "call_provider_tool"].toSorted(),
        );
        for (const [name, [args, expected]] of Object.entries(CALLS)) {
          assert.match((await call(client, name, args)).asText, expected);
        }
        assert.ok((await client.callTool({ name: "call_provider_tool", arguments: { tool: "none" } })).isError);
        const { resources } = await client.listResources();
        assert.equal(resources.length, 9);
        for (const { uri } of resources) {
          const [content] = (await client.readResource({ uri })).contents;
          assert.ok(content && "text" in content && JSON.parse(content.text).lastUpdated, uri);
        }
      });

      test("a player sees less, by login and by --as-user alike", async (t) => {
        const player = new User(foundry.url, "Player", "player");
        t.after(() => player.leave());
        const all = await call<Scene>(client, "get_scene_info");
        for (const view of [await player.connect(era), await user.connect(era, "--as-user", "Player")]) {
          assert.equal((await call<Found>(view, "search_actors")).total, 1);
          const ids = (await call<Scene>(view, "get_scene_info")).tokens.map((token) => token.id);
          assert.ok(ids.length > 0 && all.tokens.every((token) => !token.hidden || !ids.includes(token.id)));
        }
      });

      test("another user's edits arrive", async (t) => {
        const { users } = await call<{ users: Named[] }>(client, "get_users");
        const editor = await Editor.join(foundry.url, users[0]?.id ?? "");
        t.after(() => editor.close());
        const scene = await call<Scene>(client, "get_scene_info");
        const goblin = scene.tokens.find((token) => token.name === "Goblin");
        assert.ok(goblin);
        const parentUuid = `Scene.${scene.id}.Token.${goblin.id}`;
        await editor.modify("ActorDelta", "update", {
          parentUuid,
          updates: [{ _id: goblin.id, "system.attributes.hp.value": 2 }],
        });
        await editor.modify("JournalEntry", "create", {
          data: [{ name: "News", pages: [{ name: "Today", text: { content: "<p>A zeppelin.</p>" } }] }],
        });
        // On v14 this comes as a batch, with the old combat's end as a side effect.
        await editor.modify("Combat", "create", { data: [{ active: true, round: 7, scene: scene.id }] });

        await eventually(async () => (await call<{ round: number }>(client, "get_combat_state")).round === 7);
        assert.equal((await call<Found>(client, "search_journals", { query: "zeppelin" })).journals[0]?.page, "Today");
        assert.deepEqual((await call<Sheet>(client, "get_actor_details", { actorId: goblin.id })).hp, {
          value: 2,
          max: 7,
        });
        assert.equal((await call<Sheet>(client, "get_actor_details", { actorId: goblin.actorId })).hp.value, 7);
      });

      test("a restart is survived", async () => {
        await foundry.kill();
        await eventually(async () => (await call(client, "get_users")).stale !== undefined);
        foundry = await StandIn.start({ ...options, port: foundry.port });
        await eventually(async () => (await call(client, "get_users")).stale === undefined);
        assert.equal((await call<{ round: number }>(client, "get_combat_state")).round, 1);
      });
    });
  }
}

test("the 1.x SDK accepts the schemas, answers and errors", async (t) => {
  const foundry = await StandIn.start();
  const user = withLog(new User(foundry.url));
  const client = new OldClient({ name: "e2e", version: "1" });
  t.after(() => client.close().then(() => Promise.all([user.leave(), foundry.kill()])));
  await client.connect(new OldTransport(user.server()));
  await client.listTools();
  for (const [name, [args]] of Object.entries(CALLS)) {
    assert.ok((await client.callTool({ name, arguments: args })).structuredContent, name);
  }
  assert.equal((await client.callTool({ name: "get_journal", arguments: { journalId: "None" } })).isError, true);
});
