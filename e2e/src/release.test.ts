// Each kind of package, made from the built binary and run outside the checkout.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { repository } from "./standin.ts";
import { binary, call, User } from "./user.ts";

test("the installer, the npm launcher and the MCPB bundle each serve the demo", async (t) => {
  const user = new User();
  t.after(() => user.leave());
  const at = (path: string) => join(user.home, path);
  const env = {
    ...user.env,
    PATH: process.env.PATH ?? "",
    HOME: user.home,
    GAMEWARDEN_DOWNLOADS: pathToFileURL(at("out/assets")).href,
  };
  const run = (program: string, ...words: string[]) =>
    execFileSync(program, words, { cwd: user.home, env, encoding: "utf8", stdio: "pipe" });
  const name = `gamewarden-${process.platform}-${process.arch}`;
  cpSync(binary, at(`built/${process.platform}-${process.arch}/gamewarden`));
  run("python3", join(repository, "release/assets.py"), "--binaries=built", "--repository=owner/name", "--out=out");

  run("sh", "out/assets/install.sh");
  writeFileSync(at(`out/assets/${name}.tar.gz.sha256`), "0");
  assert.throws(() => run("sh", "out/assets/install.sh"), /damaged/);

  const packed = run("npm", "pack", "--silent", "./out/launcher", `./out/npm/${name}`).trim().split("\n");
  run("npm", "install", "--offline", "--no-audit", "--prefix=npm", ...packed.map(at));
  const json = (path: string) => JSON.parse(readFileSync(at(path), "utf8"));
  assert.equal(json("out/assets/server.json").name, json("npm/node_modules/gamewarden/package.json").mcpName);

  const mcpb = join(repository, "e2e/node_modules/.bin/mcpb");
  run(mcpb, "pack", `out/mcpb/${name}`, "a.mcpb");
  run(mcpb, "unpack", "a.mcpb", "bundle");
  const { command, args } = json("bundle/manifest.json").server.mcp_config;

  for (const program of [
    at(".local/bin/gamewarden"),
    at("npm/node_modules/.bin/gamewarden"),
    command.replace(/^.\{__dirname\}/, at("bundle")),
  ]) {
    const client = await user.connectOver(
      new StdioClientTransport({ command: program, args: [...args, "--demo"], env }),
      "auto",
    );
    assert.match((await call(client, "search_actors", { query: "dragon" })).asText, /Cinder Dragon/);
    await client.close();
    user.run("hub", "stop");
  }
});
