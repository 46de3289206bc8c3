// A round calls each tool of some toolsets, and leaves the game ready for the next round.
import assert from "node:assert/strict";
import type { User } from "../user.ts";

export type Use = <T = Record<string, string>>(tool: string, args?: Record<string, unknown>) => Promise<T>;

export interface Setting {
  user: User;
  toolsets: string;
  /** `n` is never the same twice. */
  round(use: Use, n: number): Promise<unknown>;
  /** Tools that would leave the next round cold. */
  finale?(use: Use): Promise<unknown>;
  close(): Promise<unknown>;
}

export const WAYS = ["stdio", "HTTP", "CLI"] as const;

export interface Figures extends Record<(typeof WAYS)[number], number[]> {
  /** In a hub that has not yet run it. */
  first: number;
  /** Of the text and the structured content together. */
  bytes: number[];
}

/** Takes turns among the ways in, after one round that meets everything cold. */
export async function play(setting: Setting, rounds: number): Promise<Map<string, Figures>> {
  const { user, toolsets } = setting;
  const figures = new Map<string, Figures>();
  try {
    const { stdio, ways } = await user.ways(`--toolsets=${toolsets}`);
    for (const part of [setting.round, setting.finale]) {
      for (let n = 0; n <= rounds * WAYS.length; n++) {
        const way = WAYS[n % WAYS.length] ?? "stdio";
        await part?.(async (tool, args = {}) => {
          const start = performance.now();
          const { asText, ...answer } = await ways[way](tool, args);
          const taken = performance.now() - start;
          const own = figures.get(tool) ?? { first: taken, stdio: [], HTTP: [], CLI: [], bytes: [] };
          figures.set(tool, own);
          if (n > 0) own[way].push(taken);
          if (asText) own.bytes.push(Buffer.byteLength(asText + JSON.stringify(answer)));
          return answer;
        }, n);
      }
    }
    const missed = (await stdio.listTools()).tools.map((it) => it.name).filter((name) => !figures.has(name));
    assert.deepEqual(missed, [], "these tools are in no round");
    return figures;
  } finally {
    await setting.close();
  }
}
