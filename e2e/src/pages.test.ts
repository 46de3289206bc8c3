// The commands in the README and the guides, typed into a shell with an empty home folder.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type TestContext, test } from "node:test";
import { promisify } from "node:util";
import { Game } from "./game.ts";
import { Overlay, writeArchive } from "./overlay.ts";
import { repository, StandIn } from "./standin.ts";
import { binary, User } from "./user.ts";

/** `.ci/run` has the lines that build. */
function commandsIn(page: string): string[] {
  const blocks = readFileSync(join(repository, page), "utf8").matchAll(/```(sh|console)\n([^`]*)```/g);
  const lines = [...blocks].flatMap(([, kind, text = ""]) =>
    text.split("\n").flatMap((line) => (kind === "sh" ? line : line.startsWith("$ ") ? line.slice(2) : [])),
  );
  return lines.filter((line) => /^(gamewarden|table|export|alias) /.test(line));
}

async function type(t: TestContext, user: User, lines: string[]): Promise<string> {
  t.after(() => user.leave());
  const env = { ...user.env, HOME: user.home, PATH: `${dirname(binary)}:${process.env.PATH}` };
  const script = ["set -e", "shopt -s expand_aliases", ...lines].join("\n");
  return (await promisify(execFile)("bash", ["-c", script], { env, cwd: user.home })).stdout;
}

test("the README", async (t) => {
  const foundry = await StandIn.start();
  t.after(() => foundry.kill());
  const answers = `printf gm | gamewarden setup --foundry-url ${foundry.url} --username Gamemaster --password-stdin`;
  const person = `(until id=$(gamewarden approvals list --json | grep -oP '"id": ?"\\K[^"]+'); do sleep 0.1; done
    script --quiet --command "gamewarden approvals approve $id" /dev/null) &`;
  const lines = commandsIn("README.md").flatMap((line) =>
    line === "gamewarden setup" ? answers : / (damage|undo)/.test(line) ? [person, line, "wait"] : line,
  );
  assert.match(await type(t, new User(), lines), /ok +Foundry login[\s\S]*Adult Red Dragon[\s\S]*HP[\s\S]*HP/);
});

test("the Foundry guide", async (t) => {
  assert.match(await type(t, new User(), commandsIn("docs/guide.md")), /Brunda Ironvein[\s\S]*Cloak of Smoke/);
});

test("the FFXIV guide", async (t) => {
  const user = new User();
  const game = new Game(user);
  t.after(() => game.quit());
  await game.load("Gamewarden");
  const lines = commandsIn("docs/ffxiv.md").filter((line) => !line.includes("supervise"));
  assert.match(await type(t, user, lines), /Harbour Clerk[\s\S]*Hi-Potion/);
});

test("the ExileAPI guide", async (t) => {
  const hud = new Overlay();
  // No overlay runs that could end the wait.
  const lines = commandsIn("docs/exileapi.md").map((line) =>
    line.replace("--wait-seconds 40", "").replace("PATH", "memory/Group0/00007FF600000000.bin"),
  );
  writeArchive(join(hud.root, "snapshots/a.exapisnap"), 3, 8192, "PAX");
  hud.put("gamewarden/game-snapshot.json", '{"shortcuts": {"Player": {"Life": {"CurHP": 70}, "Buffs": ["haste"]}}}');
  assert.match(await type(t, hud, lines), /LootRadar.csproj[\s\S]*haste[\s\S]*Group2/);
});
