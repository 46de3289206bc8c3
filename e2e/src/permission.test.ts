// Policy and approvals as the official client meets them, in both eras and over both transports.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import type { ClientOptions, ElicitResult } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Editor } from "./editor.ts";
import { StandIn } from "./standin.ts";
import { call, type Endpoint, eventually, User } from "./user.ts";

const TOOL = "update_actor_attributes";
const setHp = (value: number) => ({ actorId: "Ogre", patch: { "attributes.hp.value": value } });

for (const [era, transport, build] of [
  ["legacy", "stdio", "13.348"],
  ["auto", "stdio", "14.365"],
  ["legacy", "http", "14.369"],
  ["auto", "http", "13.348"],
] as const) {
  describe(`MCP ${era} over ${transport}`, () => {
    let foundry: StandIn;
    let user: User;
    let editor: Editor;
    let http: Endpoint | undefined;
    before(async () => {
      foundry = await StandIn.start({ build });
      user = new User(foundry.url);
      editor = await Editor.beside(user, foundry.url);
      http = transport === "http" ? await user.serveHttp() : undefined;
    });
    after(() => Promise.all([editor.close(), user.leave(), foundry.kill()]));
    const connect = (options: ClientOptions) =>
      user.connectOver(http ?? new StdioClientTransport(user.server()), era, options);

    test("an edit of the policy is announced, and the tool then works", async () => {
      let names: string[] = [];
      const client = await connect({
        listChanged: {
          tools: {
            onChanged: (_, tools) => {
              names = tools?.map((it) => it.name) ?? [];
            },
          },
        },
      });
      assert.match((await call(client, "search_actors", { query: "ogre" })).asText, /Ogre/);
      user.run("policy", "set", "foundry.write", "allow");
      await eventually(() => names.includes(TOOL));
      await call(client, TOOL, setHp(30));
      assert.equal(await editor.hp("Ogre"), 30);
    });

    test("with elicitation on, the client's own user answers", async () => {
      user.setPolicy('[approvals]\nelicitation = true\n[capability."foundry.write"]\nmode = "ask"');
      const client = await connect({ capabilities: { elicitation: { form: {} } } });
      const answers: ElicitResult[] = [{ action: "decline" }, { action: "accept", content: { approval: "once" } }];
      const questions: string[] = [];
      client.setRequestHandler("elicitation/create", async ({ params }) => {
        questions.push(params.message);
        return answers.shift() ?? { action: "cancel" };
      });
      assert.match(JSON.stringify(await client.callTool({ name: TOOL, arguments: setHp(1) })), /declined/);
      assert.equal(await editor.hp("Ogre"), 30);
      await call(client, TOOL, setHp(2));
      assert.equal(await editor.hp("Ogre"), 2);
      assert.match(questions.join(), /Ogre: HP 30 → 1.*Ogre: HP 30 → 2/s);
    });
  });
}
