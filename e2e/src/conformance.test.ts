// The official conformance suite's scenarios that need no fixtures, against `serve http` on the demo world.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { repository } from "./standin.ts";
import { type Endpoint, User } from "./user.ts";

const BOTH = [
  "tools-list",
  "resources-list",
  "prompts-list",
  "dns-rebinding-protection",
  "server-sse-multiple-streams",
];
const SCENARIOS = {
  "2025-11-25": [...BOTH, "server-initialize", "ping", "server-session-lifecycle"],
  "2026-07-28": [...BOTH, "caching", "http-header-validation", "sep-2164-resource-not-found"],
};

const user = new User();
let server: Endpoint;

// The suite cannot send a token, so this adds it. Host and Origin pass as they are.
const proxy = createServer((incoming, outgoing) => {
  const headers = { ...incoming.headers, authorization: `Bearer ${server.token}` };
  const onward = request(server.endpoint, { method: incoming.method, headers }, (answer) => {
    answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers));
    outgoing.flushHeaders();
  });
  incoming.pipe(onward.on("error", () => outgoing.destroy()));
  outgoing.on("close", () => onward.destroy());
});

before(async () => {
  server = await user.serveHttp("--demo");
  await once(proxy.listen(0, "127.0.0.1"), "listening");
});
after(() => Promise.all([proxy.close().closeAllConnections(), user.leave()]));

const suite = join(repository, "e2e/node_modules/.bin/conformance");
for (const [revision, scenarios] of Object.entries(SCENARIOS)) {
  for (const scenario of scenarios) {
    test(`conformance ${revision}: ${scenario}`, async () => {
      const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}/mcp`;
      const flags = ["server", "--url", url, "--scenario", scenario, "--spec-version", revision];
      const { stdout } = await promisify(execFile)(suite, flags, { cwd: user.home }).catch((failure) =>
        assert.fail(failure.stdout + failure.stderr),
      );
      assert.match(stdout, /Passed: ([1-9]\d*)\/\1, 0 failed/);
    });
  }
}
