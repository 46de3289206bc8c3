// One of the two example providers, as a process.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { repository } from "./standin.ts";
import { eventually, type User } from "./user.ts";

const COMMANDS = {
  Rust: [join(repository, "target/release/examples/hello")],
  Python: ["python3", "-I", "-S", join(repository, "examples/hello.py")],
};
export const LANGUAGES = ["Rust", "Python"] as const;

export class Example {
  readonly lines: string[] = [];
  private readonly child: ChildProcessWithoutNullStreams;

  constructor(language: (typeof LANGUAGES)[number], user: User) {
    const [command = "", ...args] = COMMANDS[language];
    this.child = spawn(command, args, { env: { PATH: process.env.PATH, GAMEWARDEN_HOME: user.home } });
    this.child.stderr.pipe(process.stderr);
    createInterface(this.child.stdout).on("line", (line) => this.lines.push(line));
  }

  /** Types a command, and returns the line that answers it. */
  async type(command: string): Promise<string> {
    const before = this.lines.length;
    this.child.stdin.write(`${command}\n`);
    const answer = () => this.lines.slice(before).find((line) => /^({|error)/.test(line));
    await eventually(() => answer() !== undefined);
    return answer() ?? "";
  }

  async kill(): Promise<void> {
    if (this.child.kill("SIGKILL")) await once(this.child, "exit");
  }
}

export function cardOf(user: User): { connected: boolean; fingerprint: string } | undefined {
  return JSON.parse(user.run("providers", "--json")).providers[0];
}
