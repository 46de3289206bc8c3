// A simulated FFXIV client, with the plugin's real core in it. Build it with: dotnet build -c Release plugins/Gamewarden.Sim
import assert from "node:assert/strict";
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import type { Client } from "@modelcontextprotocol/client";
import { repository } from "./standin.ts";
import { binary, call, eventually, User } from "./user.ts";

export interface Window {
  connected: boolean;
  linkProblem: string;
  requests?: { id: string; tool: string; preview: string[]; exact: string }[];
  endpoint?: string;
  switches?: Record<string, boolean>;
  jobs: { id: string; name: string; state: string; progress: string }[];
  activity: Record<string, { tool: string; kind: string; decision: string }[]>;
  isStandingDown: boolean;
  isServing: boolean;
  guests: {
    name: string;
    state: string;
    canRun: boolean;
    problem?: string;
    card?: { fingerprint: string; connected: boolean; suspension?: string; tools: { name: string; mode: string }[] };
    uses: { tool: string; state: string; message: string; install: { plugin: string; installed: boolean }[] }[];
  }[];
}

export class Game {
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly waiting: ((line: string) => void)[] = [];
  private readonly deeds: string[] = [];

  /** Unless it is `bare`, the plugin has a binary to start a hub with. */
  constructor(user: User, instance = "100", bare = false) {
    const simulator = join(repository, "plugins/Gamewarden.Sim/bin/Release/net10.0/Gamewarden.Sim.dll");
    this.child = spawn("dotnet", [simulator, user.home, instance, ...(bare ? [] : [binary])]);
    this.child.stderr.pipe(process.stderr);
    createInterface(this.child.stdout).on("line", (line) => this.waiting.shift()?.(line));
  }

  /** The commands are in Simulator.cs. */
  async tell<T = unknown>(...words: unknown[]): Promise<T> {
    this.child.stdin.write(`${JSON.stringify(words)}\n`);
    const { value, error } = JSON.parse(await new Promise<string>((resolve) => this.waiting.push(resolve)));
    assert.equal(error, undefined);
    return value;
  }

  set = (changes: Record<string, unknown>) => this.tell("set", changes);
  window = () => this.tell<Window>("window");

  async load(...plugins: string[]): Promise<void> {
    for (const plugin of plugins) {
      await this.tell("load", plugin);
      if (plugin === "Gamewarden") await this.shows((window) => window.connected && window.isServing);
    }
  }

  async shows(holds: (window: Window) => unknown): Promise<Window> {
    await eventually(async () => Boolean(holds(await this.window())));
    return this.window();
  }

  /** What the game has done since this was last asked. */
  async done(): Promise<string[]> {
    return [...this.deeds.splice(0), ...(await this.tell<string[]>("done"))];
  }

  /** Waits for one deed, and takes it. */
  async does(pattern: RegExp): Promise<string> {
    await eventually(
      async () =>
        this.deeds.push(...(await this.tell<string[]>("done"))) > 0 && this.deeds.some((it) => pattern.test(it)),
    );
    return (
      this.deeds.splice(
        this.deeds.findIndex((it) => pattern.test(it)),
        1,
      )[0] ?? ""
    );
  }

  /** Answers the one request in the game's window. */
  async answer(choice: string, preview = /./) {
    const find = (window: Window) => window.requests?.find((it) => preview.test(it.preview.join()));
    const request = find(await this.shows(find));
    assert.ok(request);
    assert.equal(await this.tell("desk", "Answer", request.id, choice), undefined);
    await this.shows((window) => window.requests?.every((it) => it.id !== request.id));
    return request;
  }

  async quit(): Promise<void> {
    if (this.child.kill("SIGKILL")) await once(this.child, "exit");
  }
}

export const ALL_ON = "[switches]\nactions = true\nunsafe = true\n";

/** Passes if `actual` has all that `expected` has. A pattern stands for a text that matches it. */
export function has(actual: unknown, expected: unknown, whole = actual): void {
  const context = `${JSON.stringify(actual)} is not ${expected instanceof RegExp ? expected : JSON.stringify(expected)} in ${JSON.stringify(whole)}`;
  if (expected instanceof RegExp) assert.match(String(actual), expected, context);
  else if (typeof expected !== "object" || expected === null) assert.equal(actual, expected, context);
  else {
    assert.ok(actual && (!Array.isArray(expected) || (actual as unknown[]).length === expected.length), context);
    for (const [key, value] of Object.entries(expected)) has((actual as Record<string, unknown>)[key], value, whole);
  }
}

export class Assistant {
  readonly used = new Set<string>();
  readonly client: Client;

  constructor(client: Client) {
    this.client = client;
  }

  async gets<T = Record<string, string>>(tool: string, args: object = {}, expected: object = {}): Promise<T> {
    const answer = await call<T>(this.client, tool, { ...args });
    has(answer, expected);
    this.used.add(tool);
    return answer;
  }

  async fails(tool: string, args: object, cause: RegExp): Promise<void> {
    has(await this.client.callTool({ name: tool, arguments: { ...args } }), {
      isError: true,
      content: [{ text: cause }],
    });
  }

  async listed(): Promise<string[]> {
    return (await this.client.listTools(undefined, { cacheMode: "bypass" })).tools.map((it) => it.name);
  }
}

/** A player whose plugin has started the hub, and their assistant. */
export async function play(t: TestContext, policy = "", ...plugins: string[]) {
  const user = new User();
  user.setPolicy(policy);
  const game = new Game(user);
  t.after(() => game.quit().then(() => user.leave()));
  await game.load("Gamewarden", ...plugins);
  return { user, game, ai: new Assistant(await user.connect("auto")) };
}
