// Prints the write table of docs/performance.md: npm run bench:writes -- [--peer 'COMMAND']
import { closeSync, fsyncSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { Scene } from "./answers.ts";
import { Editor } from "./editor.ts";
import { medians, row, shown } from "./figures.ts";
import { StandIn } from "./standin.ts";
import { call, User } from "./user.ts";

const { values: args } = parseArgs({ options: { peer: { type: "string" } } });

row("Scale", "Write", "Bare", "Sync", "Empty call", "Ours", "Added", "Allowed", "Peer");
row("---:", "---", ...Array(7).fill("---:"));
for (const scale of [1, 9]) {
  const foundry = await StandIn.start({ scale });
  const user = new User(foundry.url);
  user.env.FOUNDRY_WRITE_ENABLED = "true";
  const [client, editor] = [await user.connect("legacy"), await Editor.beside(user, foundry.url)];
  const [command, ...words] = args.peer?.split(" ") ?? [];
  const transport = command && new StdioClientTransport({ command, args: words, env: user.env, stderr: "ignore" });
  const peer = transport && (await user.connectOver(transport, "legacy"));
  const scene = await call<Scene>(client, "get_scene_info");
  const [actorId, tokenId, otherId] = [scene.tokens[0]?.actorId, scene.tokens[4]?.id, scene.tokens[5]?.id];
  let blows = 0;
  await sleep(8000);

  const file = openSync(join(user.home, "sync"), "w");
  const sync = () => {
    writeSync(file, Buffer.alloc(4096), 0, 4096, 0);
    fsyncSync(file);
  };
  const writes: [string, (n: number) => Record<string, unknown>, (n: number) => unknown][] = [
    [
      "update_actor_attributes",
      (n) => ({ actorId, patch: { "currency.gp": n } }),
      (n) => editor.modify("Actor", "update", { updates: [{ _id: actorId, "system.currency.gp": n }] }),
    ],
    [
      "apply_damage",
      () => ({ tokenId, amount: 1, healing: blows++ % 2 === 1 }),
      (n) =>
        editor.modify("ActorDelta", "update", {
          parentUuid: `Scene.${scene.id}.Token.${otherId}`,
          updates: [{ _id: otherId, "system.attributes.hp.value": n % 7 }],
        }),
    ],
    [
      "move_token",
      (n) => ({ tokenId, x: n, y: 900 }),
      (n) => editor.modify("Token", "update", { parentUuid: `Scene.${scene.id}`, updates: [{ _id: tokenId, x: n }] }),
    ],
  ];
  for (const [name, argumentsOf, bareWrite] of writes) {
    const [bare = 0, disk = 0, empty = 0, ours = 0, theirs = Number.NaN] = await medians([
      bareWrite,
      sync,
      () => client.ping(),
      ...[client, (name !== "apply_damage" && peer) || []].flat().map((each) => async (n: number) => {
        const { isError, content } = await each.callTool({ name, arguments: argumentsOf(n) });
        if (isError) throw new Error(JSON.stringify(content));
      }),
    ]);
    row(
      String(scale),
      `\`${name}\``,
      ...[bare, disk, empty, ours, ours - empty - bare, bare / 2 + disk, theirs].map(shown),
    );
  }
  closeSync(file);
  await Promise.all([editor.close(), user.leave(), foundry.kill()]);
}
