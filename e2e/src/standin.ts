// Runs the Foundry stand-in of ../shared, which serves real dnd5e documents over the real socket.io library.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

export const repository = resolve(import.meta.dirname, "../..");
export const shared = resolve(repository, "../shared");

export interface Options {
  build?: string;
  prefix?: string;
  scale?: number;
  port?: number;
}

/** The shared folder is read-only, so the stand-in is installed under target/. */
function install(): string {
  const folder = join(repository, "target/foundry-standin");
  mkdirSync(folder, { recursive: true });
  for (const file of ["package.json", "server.mjs"]) {
    writeFileSync(join(folder, file), readFileSync(join(shared, "tools/foundry-standin", file)));
  }
  if (!existsSync(join(folder, "node_modules/socket.io"))) {
    execFileSync("npm", ["install", "--silent", "--no-audit"], { cwd: folder, stdio: "inherit" });
  }
  return join(folder, "server.mjs");
}

export class StandIn {
  private readonly child: ChildProcess;
  readonly url: string;
  readonly port: number;

  private constructor(child: ChildProcess, url: string, port: number) {
    this.child = child;
    this.url = url;
    this.port = port;
  }

  static async start(options: Options = {}): Promise<StandIn> {
    const flags = Object.entries({ ...options, data: join(shared, "data/dnd5e") }).map(
      ([key, value]) => `--${key}=${value}`,
    );
    const child = spawn(process.execPath, [install(), ...flags], { stdio: ["ignore", "pipe", "inherit"] });
    for await (const line of createInterface(child.stdout)) {
      const { url, port } = JSON.parse(line);
      return new StandIn(child, url, port);
    }
    throw new Error("the stand-in ended before it was ready");
  }

  async kill(): Promise<void> {
    if (this.child.kill("SIGKILL")) await once(this.child, "exit");
  }
}
