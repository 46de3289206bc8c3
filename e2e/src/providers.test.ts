// Both example providers, with a real MCP client and the dashboard in a browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Job, JobDetail } from "./answers.ts";
import { browser, launch, look, page, press, see, troubles, visit } from "./browser.ts";
import { cardOf, Example, LANGUAGES } from "./example.ts";
import { call, eventually, User } from "./user.ts";

for (const language of LANGUAGES) {
  test(`the ${language} example`, async (t) => {
    const user = new User();
    let example = new Example(language, user);
    const client = await user.connect(language === "Rust" ? "auto" : "legacy");
    const link = JSON.parse(user.run("dashboard", "--json")).url;
    await launch(link);
    await page.goto(link);
    t.after(() => Promise.all([browser.close(), example.kill().then(() => user.leave())]));

    // Each builds on the last, so the first that fails ends the test.
    const step = (name: string, work: () => Promise<void>) => work().then(() => t.diagnostic(name));
    const listed = async () => (await client.listTools(undefined, { cacheMode: "bypass" })).tools.map((it) => it.name);
    const text = async (name: string, args = {}) => {
      const [content] = (await client.callTool({ name, arguments: args })).content;
      return content?.type === "text" ? content.text : "";
    };
    const answered = async (choice: string, name: string, args = {}) => {
      const [said] = await Promise.all([text(name, args), press(choice)]);
      return said;
    };
    const job = async (id: string) => (await call<JobDetail>(client, "get_job", { id })).job;
    const logs = (id: string, line: RegExp) => eventually(() => line.test(user.run("jobs", "get", id)));

    await step("is hidden until it is enabled", async () => {
      await eventually(() => cardOf(user)?.connected === true);
      assert.ok(!(await listed()).includes("hello_greet"));
      assert.match(await text("hello_greet"), /waiting for consent/);
      assert.match(await example.type("job"), /^error: .*waiting for consent/);
      await visit("Providers");
      await see("Pretends to buy an item.");
      await look(`provider-new-${language}`);
      await press("Keep disabled");
      await eventually(async () => /kept disabled/.test(await text("hello_greet")));
      await press("Enable");
      await eventually(async () => (await listed()).includes("hello_greet"));
      assert.match(await text("hello_greet", { name: "Ann" }), /^From the provider hello.*Hello, Ann!/);
      assert.match(await text("call_provider_tool", { tool: "hello_greet" }), /Hello, adventurer!/);
      assert.match(await text("hello_greet", { name: 5 }), /`name` is not of type "string"/);
    });

    await step("asks, with each answer", async () => {
      await visit("Approvals");
      assert.match(await answered("Decline", "hello_print", { text: "no" }), /declined/);
      assert.match(await answered("Approve once", "hello_print", { text: "once" }), /"printed":"once"/);
      assert.match(await answered("For this session", "hello_print", { text: "session" }), /"printed"/);
      assert.match(await text("hello_print", { text: "unasked" }), /"printed"/);
      assert.match(await answered("Always", "hello_countdown", { seconds: 1 }), /"seconds":1/);
      assert.match(user.run("policy", "show"), /hello\.hello_countdown +allow/);
      assert.deepEqual(example.lines.filter((line) => line.startsWith("printed")).length, 3);
      for (const [choice, approved] of [
        ["Decline", false],
        ["Approve once", true],
      ] as const) {
        const buying = text("hello_pretend_purchase");
        await press("Approve once");
        await see("hello says: Buy Hi-Potion for 1200 gil");
        await press(choice);
        assert.equal(JSON.parse((await buying).replace(/^[^{]*/, "")).approved, approved);
      }
    });

    await step("runs its own job, paused in the countdown and in a question", async () => {
      const { id }: Job = JSON.parse(await example.type("job"));
      await logs(id, /hello says: 3 s left/);
      assert.match(user.run("jobs", "pause", id), /paused, 1\/5/);
      assert.match(user.run("jobs", "get", id), /count hello_countdown: interrupted/);
      await visit("Jobs");
      await press("Resume");
      await visit("Approvals");
      await press("Approve once");
      await see("It has paused halfway.");
      assert.match(user.run("jobs", "pause", id), /paused, 3\/5/);
      await see("Nothing waits for you");
      user.run("jobs", "resume", id);
      await press("For this session");
      await see("hello_print, from hello");
      await press("Approve once");
      await logs(id, /completed, 5\/5/);
      await eventually(() => example.lines.includes('printed: "Hello, adventurer! 3 s, approved: true"'));
      assert.equal(JSON.parse(await example.type("jobs")).jobs.length, 1);
      assert.deepEqual((await call<{ jobs: Job[] }>(client, "list_jobs")).jobs, []);
    });

    const startCounting = async (name: string) => {
      const steps = [{ tool: "hello_countdown", args: { seconds: 600 } }];
      const { id } = await call<Job>(client, "start_job", { name, steps });
      await logs(id, /600 s left/);
      return id;
    };

    await step("crashes, and fails only its own calls", async () => {
      const id = await startCounting("crash");
      await example.kill();
      await eventually(async () => (await job(id)).state === "pending");
      assert.equal((await job(id)).currentStep?.state, "unknown");
      assert.match(await text("hello_greet"), /not running/);
      assert.ok((await listed()).includes("hello_greet"));
      example = new Example(language, user);
      await eventually(async () => /Hello/.test(await text("hello_greet")));
      assert.match(await answered("Decline", "hello_print", { text: "the session has ended" }), /declined/);
    });

    await step("registers again after a hub kill", async () => {
      const id = await startCounting("kill");
      process.kill(JSON.parse(user.run("hub", "status", "--json")).pid, "SIGKILL");
      await eventually(() => !JSON.parse(user.run("hub", "status", "--json")).running);
      assert.match(await text("hello_greet"), /Hello/);
      const { state, currentStep } = await job(id);
      assert.deepEqual([state, currentStep?.state], ["paused", "unknown"]);
      assert.equal(JSON.parse(await example.type("status")).state, "enabled");
    });

    await step("has a card with modes, activity and suspension", async () => {
      await visit("Providers");
      await page.getByRole("radiogroup", { name: "providers.hello.spend_gil" }).getByText("deny").click();
      await eventually(async () => !(await listed()).includes("hello_pretend_purchase"));
      await page.getByText("Latest activity").click();
      await page.locator("#providers-view .log").getByText("hello_greet").first().waitFor();
      await look(`provider-${language}`);
      await press("Suspend");
      await eventually(async () => /suspended/.test(await text("hello_greet")));
      await press("Lift the suspension");
      await eventually(async () => /Hello/.test(await text("hello_greet")));
      assert.deepEqual(troubles, []);
    });
  });
}
