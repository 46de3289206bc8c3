// One user of the built binary: a home folder, a login, and the official MCP clients.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { repository } from "./standin.js";

export const binary = join(repository, "target/release/gamewarden");

/** `legacy` is the handshake; `auto` reaches 2026-07-28. */
export type Era = "legacy" | "auto";

export class User {
  readonly home = mkdtempSync(join(tmpdir(), "gamewarden-"));
  readonly env: Record<string, string>;
  private readonly clients: Client[] = [];

  constructor(url: string, name = "Gamemaster", password = "gm") {
    this.env = { GAMEWARDEN_HOME: this.home, FOUNDRY_URL: url, FOUNDRY_USERNAME: name, FOUNDRY_PASSWORD: password };
  }

  /** What an MCP client needs to start the server. */
  server(...flags: string[]) {
    return { command: binary, args: ["serve", "mcp", ...flags], env: this.env, cwd: this.home };
  }

  async connect(mode: Era, ...flags: string[]): Promise<Client> {
    const client = new Client({ name: "e2e", version: "1" }, { versionNegotiation: { mode } });
    this.clients.push(client);
    await client.connect(new StdioClientTransport(this.server(...flags)));
    // From here on the client checks every answer against its tool's output schema.
    await client.listTools();
    return client;
  }

  run(...args: string[]): string {
    const ran = spawnSync(binary, args, { env: this.env, cwd: this.home, encoding: "utf8" });
    assert.equal(ran.status, 0, ran.stderr);
    return ran.stdout;
  }

  async leave(): Promise<void> {
    await Promise.all(this.clients.map((client) => client.close()));
    this.run("hub", "stop");
    rmSync(this.home, { recursive: true });
  }
}

/** A tool's structured answer, and its text. */
export async function call<T>(client: Client, name: string, args: Record<string, unknown> = {}) {
  const result = await client.callTool({ name, arguments: args });
  const [content] = result.content;
  assert.ok(content?.type === "text" && !result.isError, `${name}: ${JSON.stringify(result)}`);
  assert.ok(Buffer.byteLength(JSON.stringify(result)) < 20_000, `${name} is over 20 KB`);
  return { ...(result.structuredContent as T & { stale?: string; incomplete?: string }), asText: content.text };
}

export async function eventually(check: () => Promise<boolean> | boolean): Promise<void> {
  const deadline = Date.now() + 30_000;
  while (!(await check())) {
    assert.ok(Date.now() < deadline, `it never happened: ${check}`);
    await sleep(10);
  }
}
