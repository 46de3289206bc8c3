// The dashboard in headless Chromium, beside a real MCP client.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { after, before, test } from "node:test";
import type { Client } from "@modelcontextprotocol/client";
import { browser, launch, look, page, press, see, troubles, visit } from "./browser.ts";
import { Editor } from "./editor.ts";
import { StandIn } from "./standin.ts";
import { call, eventually, User } from "./user.ts";

const TOOL = "update_actor_attributes";
const setHp = (actorId: string, value: number) => ({
  name: TOOL,
  arguments: { actorId, patch: { "attributes.hp.value": value } },
});

let foundry: StandIn;
let user: User;
let editor: Editor;
let client: Client;
let link: string;

const policy = () => readFileSync(join(user.home, "policy.toml"), "utf8");

before(async () => {
  foundry = await StandIn.start();
  user = new User(foundry.url);
  user.setPolicy("# The table's own rules\n");
  link = JSON.parse(user.run("dashboard", "--json", "--http-port=0")).url;
  await launch(link);
});
after(() => Promise.all([browser.close(), editor.close(), user.leave(), foundry.kill()]));

test("the page is shut until its link is used, and the link works once", async () => {
  await page.goto(new URL(link).origin);
  await see("Sign in from a terminal");
  await look("signed-out");
  await page.goto(link);
  await see("Nothing waits for you");
  await see("Stand-in Campaign");
  assert.ok(!page.url().includes("login"));
  await look("approvals-empty");
  await visit("Activity");
  await see("No activity yet");

  const stranger = await browser.newPage();
  await stranger.goto(link);
  await stranger.getByText("This link has been used").waitFor();
  await stranger.close();
  editor = await Editor.beside(user, foundry.url);
  client = await user.connect("legacy");
});

test("the policy editor saves rules and limits, keeps comments, and refuses a mistake", async () => {
  await page.keyboard.press("5");
  const rule = page
    .getByRole("listitem")
    .filter({ has: page.getByRole("radiogroup", { name: "foundry.write", exact: true }) });
  await rule.getByRole("radiogroup").getByText("ask").click();
  await eventually(() => policy().includes("ask"));
  await rule.getByText("Limits").click();
  await rule.getByLabel("calls per minute").fill("30");
  await page.keyboard.press("Tab");
  await eventually(
    () =>
      policy() === '# The table\'s own rules\n\n[capability."foundry.write"]\nmode = "ask"\ncalls_per_minute = 30\n',
  );
  await see("calls per minute: 30");
  await look("policy");

  const [good, source] = [policy(), page.getByRole("textbox", { name: "policy.toml" })];
  await source.fill(`${good}[tool.get_userz]`);
  await press("Save");
  await see(/Not saved.*line 6.*Did you mean get_users/);
  await press("Discard changes");
  user.setPolicy("[oops");
  await see(/Writes are refused.*line 1/);
  await eventually(async () => (await source.inputValue()) === "[oops");
  await source.fill(good);
  await press("Save");
  await eventually(() => policy() === good);
});

test("a call blocks, shows its preview, and changes the world once approved", async () => {
  await visit("Approvals");
  const waiting = client.callTool(setHp("Goblin", 2));
  await see("Goblin: HP 7 → 2");
  assert.equal(await page.title(), "(1) Gamewarden");
  assert.equal(await editor.hp("Goblin"), 7);
  await look("approvals");
  await press("Approve once");
  assert.ok(!(await waiting).isError);
  assert.equal(await editor.hp("Goblin"), 2);
});

test("a call that is declined from the keyboard changes nothing", async () => {
  const waiting = client.callTool(setHp("Goblin", 5));
  await see("Goblin: HP 2 → 5");
  // Until a card is chosen, a key answers nothing.
  for (const key of ["o", "j", "d"]) await page.keyboard.press(key);
  assert.match(JSON.stringify(await waiting), /declined/);
  assert.equal(await editor.hp("Goblin"), 2);
});

test("an actor named with HTML shows as text, and a session can be revoked", async () => {
  const name = '<img src=x onerror="document.title=1"><b>Boo</b>';
  await editor.modify("Actor", "create", {
    data: [{ name, type: "npc", system: { attributes: { hp: { value: 9, max: 9 } } } }],
  });
  await eventually(
    async () => !(await client.callTool({ name: "get_actor_details", arguments: { actorId: name } })).isError,
  );
  const waiting = client.callTool(setHp(name, 1));
  await see(`${name}: HP 9 → 1`);
  assert.equal(await page.locator("main img, article b").count(), 0);
  await press("For this session");
  await waiting;
  await call(client, TOOL, setHp("Ogre", 40).arguments);
  await see("Granted for a session");
  await look("session");
  await press("Revoke");
  await eventually(() => JSON.parse(user.run("approvals", "list", "--json")).sessions.length === 0);

  await visit("Activity");
  await page.getByText("Ogre: HP 59 → 40").first().click();
  await see(`${name}: HP 9 → 1`);
  assert.equal(await page.locator("main img, .log b").count(), 0);
  await look("activity");
  await page.getByRole("searchbox").fill("no such words");
  await see("Nothing matches");
});

test("a button takes a write back, unless someone has changed the same field", async () => {
  await page.getByRole("searchbox").fill("");
  const undo = (gist: string) =>
    page.locator("summary").filter({ hasText: gist }).getByRole("button", { name: "Undo" }).click();
  await undo("Ogre: HP 59 → 40");
  await see("Ogre: HP 40 → 59");
  assert.equal(await editor.hp("Ogre"), 59);

  const { id } = await call<{ id: string }>(client, "get_actor_details", { actorId: "Goblin" });
  await editor.modify("Actor", "update", { updates: [{ _id: id, "system.attributes.hp.value": 6 }] });
  await eventually(async () => (await call(client, "get_actor_details", { actorId: id })).asText.includes("HP 6/7"));
  await undo("Goblin: HP 7 → 2");
  await see("was left at 2, and is now 6");
  await editor.modify("Actor", "update", { updates: [{ _id: id, "system.attributes.hp.value": 2 }] });
});

test("a job is watched, paused, resumed, repaired and cancelled", async () => {
  await visit("Jobs");
  await see("No jobs");
  const steps = [
    { id: "roll", tool: "roll_dice", args: { formula: "30 + 3" } },
    { tool: TOOL, args: { actorId: "Ogre", patch: { "attributes.hp.value": "{{roll.total}}" } }, note: "<b>Ouch</b>" },
    { tool: "get_journal", args: { journalId: "No such journal" } },
    { tool: "wait", args: { seconds: 600 } },
  ];
  await call(client, "start_job", { name: "Rockfall", steps });
  await see("Waiting for approval");
  await press("Pause");
  await see("Paused in the dashboard");
  assert.equal(await page.title(), "Gamewarden");
  await press("Resume");
  await visit("Approvals");
  await see("Ogre: HP 59 → 33");
  await press("Approve once");
  await visit("Jobs");
  await see("Step s2 failed");
  await press("Show steps");
  await page.getByText("<b>Ouch</b>").click();
  await see("{{roll.total}}");
  await look("jobs");
  await press("Skip");
  await see("3/4 steps");
  await press("Cancel");
  await see("cancelled: Cancelled in the dashboard");
  assert.equal(await editor.hp("Ogre"), 33);
});

test("the HTTP server starts and stops, and its endpoint and token are copied apart", async () => {
  await visit("Connections");
  await press("Start");
  const copy = async (what: string) => {
    await press(`Copy ${what}`);
    await see(`The ${what} is on the clipboard`);
    return page.evaluate(() => navigator.clipboard.readText());
  };
  const server = { endpoint: await copy("endpoint"), token: await copy("token") };
  assert.ok(!(await page.content()).includes(server.token));
  await call(await user.connectOver(server, "auto"), "get_users");
  await look("connections");
  await press("Stop");
  await eventually(() =>
    fetch(server.endpoint).then(
      () => false,
      () => true,
    ),
  );
});

test("another site can neither frame the page nor call it", async () => {
  const { origin } = new URL(link);
  const site = createServer((_, response) =>
    response.setHeader("Content-Type", "text/html").end(`<iframe src="${origin}"></iframe>`),
  );
  await once(site.listen(0, "127.0.0.1"), "listening");
  const other = await page.context().newPage();
  await other.goto(`http://127.0.0.1:${(site.address() as AddressInfo).port}`);
  assert.equal(await other.frameLocator("iframe").locator("#theme").count(), 0);
  const answer = other.waitForResponse(`${origin}/api/http`).then(
    (response) => response.status(),
    () => 0,
  );
  await other.evaluate(
    (url) =>
      fetch(url, { method: "POST", mode: "no-cors", body: "true" }).then(
        () => {},
        () => {},
      ),
    `${origin}/api/http`,
  );
  await other.close();
  site.close();
  assert.notEqual(await answer, 200);
  assert.equal(JSON.parse(user.run("hub", "status", "--json")).http, undefined);
});

test("an open page reconnects and stays signed in after the hub is killed", async () => {
  process.kill(JSON.parse(user.run("hub", "status", "--json")).pid, "SIGKILL");
  await see("The hub is not running");
  await look("offline");
  await visit("Approvals");
  const waiting = client.callTool(setHp("Goblin", 6));
  await see("Goblin: HP 2 → 6");
  await press("Always");
  assert.ok(!(await waiting).isError && policy().includes(`[tool.${TOOL}]\nmode = "allow"`));
  await visit("Connections");
  await press("Start");
  await see("running");
  await press("Sign out");
  await see("Sign in from a terminal");
  assert.deepEqual(troubles, []);
});
