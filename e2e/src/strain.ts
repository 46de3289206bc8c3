// What the tests under strain share. `npm run strain` runs them at full length, and `npm test` briefly.
import { readFileSync } from "node:fs";
import { connect, createServer, type Server, type Socket } from "node:net";
import type { Client } from "@modelcontextprotocol/client";

export const isFull = process.env.STRAIN === "full";

/** Whole numbers below `bound`, the same in each run. */
export function seeded(seed: number): (bound: number) => number {
  let state = seed + 1;
  return (bound) => {
    state = (state * 48_271) % 2_147_483_647;
    return (state >> 4) % bound;
  };
}

/** In MiB. Linux only. */
export function memoryOf(pid: number | undefined, kind: "VmRSS" | "VmHWM" = "VmRSS"): number {
  return Number(new RegExp(`${kind}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

/** A call that may fail. */
export async function attempt<T>(client: Client, name: string, args: Record<string, unknown> = {}) {
  const { isError, content, structuredContent } = await client.callTool({ name, arguments: args });
  const text = content[0]?.type === "text" ? content[0].text : "";
  return { text, answer: isError ? undefined : (structuredContent as T & { stale?: string }) };
}

/** Stands between the hub and a server, as a bad network would. */
export class Relay {
  /** Changes what the server sends. */
  alter = (bytes: Buffer) => bytes;
  private readonly pairs = new Set<Socket[]>();
  private readonly server: Server;

  constructor(port: number) {
    this.server = createServer((near) => {
      const far = connect(port, "127.0.0.1");
      const pair = [near, far];
      this.pairs.add(pair);
      const ifLive = (work: () => unknown) => this.pairs.has(pair) && work();
      near.on("data", (bytes) => ifLive(() => far.write(bytes)));
      far.on("data", (bytes: Buffer) => ifLive(() => near.write(this.alter(bytes))));
      for (const end of pair) {
        end.unref().on("error", () => {});
        end.on("close", () => ifLive(() => pair.map((it) => it.end())));
      }
    }).unref();
  }

  async listen(): Promise<string> {
    await new Promise<void>((resolve) => this.server.listen(0, "127.0.0.1", resolve));
    return `http://127.0.0.1:${(this.server.address() as { port: number }).port}`;
  }

  /** The open connections go silent both ways, and stay open. */
  sever(): void {
    this.pairs.clear();
  }
}
