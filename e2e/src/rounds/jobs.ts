// Small is jobs of 5 steps, and large of 1,000.
import { cardOf, Example } from "../example.ts";
import { eventually, User } from "../user.ts";
import type { Setting, Use } from "./round.ts";

export async function jobs(isLarge: boolean): Promise<Setting> {
  const user = new User();
  const provider = new Example("Rust", user);
  await eventually(() => cardOf(user)?.connected === true);
  user.run("providers", "enable", "hello", "--fingerprint", cardOf(user)?.fingerprint ?? "");
  user.setPolicy(
    ["print", "countdown", "pretend_purchase"].map((it) => `[tool.hello_${it}]\nmode = "deny"\n`).join(""),
  );
  const steps = Array.from({ length: isLarge ? 1000 : 5 }, () => ({ tool: "wait", args: { seconds: 30 } }));
  async function round(use: Use, n: number) {
    const id = `job${n}x`;
    await use("start_job", { name: id, steps });
    for (const tool of ["get_job", "pause_job"]) await use(tool, { id });
    await use("update_job", { id, action: "append", steps });
    for (const tool of ["resume_job", "cancel_job"]) await use(tool, { id });
    await use("list_jobs");
    await use("wait", { seconds: 0 });
    await use("list_provider_tools");
    await use("call_provider_tool", { tool: "hello_greet" });
    await use("hello_greet");
  }
  return { user, toolsets: "jobs,providers", round, close: () => provider.kill().then(() => user.leave()) };
}
