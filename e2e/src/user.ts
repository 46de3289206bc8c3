// One user of the built binary: a home folder, a login, and the official MCP clients.
import assert from "node:assert/strict";
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, type ClientOptions, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { repository } from "./standin.ts";

export const binary = join(repository, "target/release/gamewarden");

/** `legacy` is the handshake; `auto` reaches 2026-07-28. */
export type Era = "legacy" | "auto";

export interface Endpoint {
  endpoint: string;
  token: string;
}

export class User {
  readonly home = mkdtempSync(join(tmpdir(), "gamewarden-"));
  readonly env: Record<string, string>;
  private readonly clients: Client[] = [];
  private httpServer?: ChildProcess;

  /** With no address, only `--demo` has a world. */
  constructor(url = "", name = "Gamemaster", password = "gm") {
    this.env = {
      GAMEWARDEN_HOME: this.home,
      ...(url && { FOUNDRY_URL: url, FOUNDRY_USERNAME: name, FOUNDRY_PASSWORD: password }),
    };
  }

  /** What an MCP client needs to start the server. */
  server(...flags: string[]) {
    return { command: binary, args: ["serve", "mcp", ...flags], env: this.env, cwd: this.home };
  }

  connect(mode: Era, ...flags: string[]): Promise<Client> {
    return this.connectOver(new StdioClientTransport(this.server(...flags)), mode);
  }

  async connectOver(
    transport: StdioClientTransport | Endpoint,
    mode: Era,
    options: ClientOptions = {},
  ): Promise<Client> {
    const client = new Client({ name: "e2e", version: "1" }, { versionNegotiation: { mode }, ...options });
    this.clients.push(client);
    const overHttp = ({ endpoint, token }: Endpoint) =>
      new StreamableHTTPClientTransport(new URL(endpoint), {
        requestInit: { headers: { Authorization: `Bearer ${token}` } },
      });
    await client.connect("endpoint" in transport ? overHttp(transport) : transport);
    // From here on the client checks every answer against its tool's output schema.
    await client.listTools();
    return client;
  }

  async serveHttp(...flags: string[]): Promise<Endpoint> {
    const server = spawn(binary, ["serve", "http", "--port=0", "--json", ...flags], { env: this.env, cwd: this.home });
    this.httpServer = server;
    for await (const line of createInterface(server.stdout)) {
      const { endpoint, tokenIn } = JSON.parse(line);
      return { endpoint, token: readFileSync(tokenIn, "utf8") };
    }
    throw new Error("serve http ended before it listened");
  }

  /** A call through each interface. Over MCP, the answer has its text too. */
  async ways(...flags: string[]) {
    const stdio = await this.connect("legacy", ...flags);
    const http = await this.connectOver(await this.serveHttp(...flags), "legacy");
    type Args = Record<string, unknown>;
    const ways = {
      stdio: (tool: string, args: Args) => call<object>(stdio, tool, args),
      HTTP: (tool: string, args: Args) => call<object>(http, tool, args),
      CLI: (tool: string, args: Args) => JSON.parse(this.run("call", tool, JSON.stringify(args), "--json")),
    };
    return { stdio, ways };
  }

  setPolicy(text: string): void {
    writeFileSync(join(this.home, "policy.toml"), text);
  }

  run(...args: string[]): string {
    const ran = spawnSync(binary, args, { env: this.env, cwd: this.home, encoding: "utf8" });
    assert.equal(ran.status, 0, ran.stderr);
    return ran.stdout;
  }

  /** Of the hub, which it starts if need be. */
  hub(): { pid: number; socket: string; version: string; foundry: { status: string }[] } {
    return JSON.parse(this.run("hub", "start", "--json"));
  }

  async leave(): Promise<void> {
    await Promise.all(this.clients.map((client) => client.close()));
    this.httpServer?.kill();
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
