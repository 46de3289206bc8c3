// Each game's health, and the HTTP server.
import { button, byId, clock, empty, facts, fill, h } from "./dom.js";
import { ask } from "./hub.js";

/** @type {Record<string, string>} */
const TONES = { live: "good", connecting: "warn", stale: "warn", disconnected: "bad" };

/** @param {import("./hub.js").State} state */
export function render({ games, endpoint }) {
  const nothing = empty(
    "No game is connected",
    "Set ",
    h("code", "", "FOUNDRY_URL"),
    " and a login, start your assistant, or start FFXIV with the plugin. To look around first, run ",
    h("code", "", "gamewarden --demo dashboard"),
    ".",
  );
  fill(byId("connections-view"), h("div", "stack", games.length > 0 ? games.map(health) : nothing, server(endpoint)));
}

/** @param {import("./hub.js").Game} game */
function health({ game, title, status, facts: known, problem }) {
  return h(
    "article",
    "card",
    h("div", "heading", h("h2", "", title), h("span", `tag ${TONES[status]}`, status), h("span", "muted", game)),
    problem && h("p", "problem", problem),
    facts(known.map(([label, value]) => [label, label === "Loaded" ? clock(value) : value])),
  );
}

/** @param {string | null} endpoint */
function server(endpoint) {
  const copy = (/** @type {string} */ what, /** @type {() => Promise<string>} */ text) => {
    const action = async () =>
      navigator.clipboard.writeText(await text()).then(() => `The ${what} is on the clipboard.`);
    return button(`Copy ${what}`, action, { id: `copy-${what}`, disabled: !endpoint });
  };
  return h(
    "article",
    "card",
    h(
      "div",
      "heading",
      h("h2", "", "HTTP server"),
      h("span", endpoint ? "tag good" : "tag", endpoint ? "running" : "stopped"),
    ),
    h(
      "p",
      "muted",
      "For assistants that connect to an address. It listens on this computer only, and every request needs the token.",
    ),
    facts([["Endpoint", endpoint && h("code", "", endpoint)]]),
    h(
      "div",
      "actions",
      button(endpoint ? "Stop" : "Start", () => ask("http", !endpoint), {
        id: "http",
        className: endpoint ? "decline" : "once",
      }),
      copy("endpoint", async () => endpoint ?? ""),
      copy("token", () => ask("token")),
    ),
  );
}
