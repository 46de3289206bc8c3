// The requests that wait for a person, and what sessions have been granted.
import { button, byId, callerOf, clock, empty, exact, facts, fill, h } from "./dom.js";
import { ask } from "./hub.js";

/** @typedef {import("./hub.js").Pending} Pending */

const LABELS = { once: "Approve once", session: "For this session", always: "Always", decline: "Decline" };
const TIPS = {
  once: "This call, with these arguments",
  session: "This caller may use this tool unasked, for up to four hours",
  always: "Allows this tool for every caller, in policy.toml",
  decline: "Nothing is changed",
};
/** When a card goes, the next slides under the pointer. A second click must not answer that one. */
const SETTLING_MS = 500;

const list = h("div", "stack");
const sessions = h("div", "");
const nothing = empty(
  "Nothing waits for you",
  "When an assistant wants to change something that is set to ",
  h("b", "", "ask"),
  ", it shows up here with a preview. Choose what asks under ",
  h("a", { href: "#policy" }, "Policy"),
  ".",
);
byId("approvals-view").append(nothing, list, sessions);

/** @type {Map<string, {card: HTMLElement, changes: HTMLElement, status: HTMLElement, actions: HTMLFieldSetElement}>} */
const cards = new Map();

/** @param {import("./hub.js").State} state */
export function render({ desk }) {
  for (const [id, { card }] of cards) {
    if (desk.requests.some((request) => request.id === id)) continue;
    card.remove();
    cards.delete(id);
    settle();
  }
  for (const request of desk.requests) {
    const { changes, status } = cards.get(request.id) ?? add(request);
    fill(
      changes,
      request.preview.map((line, n) => h("li", line.includes("→") || n === 0 ? "change" : "", line)),
    );
    const waits = request.midRun ? "It has paused halfway." : "The caller is waiting.";
    fill(
      status,
      request.awaited ? waits : "An approval takes effect when the caller tries again.",
      " Expires ",
      clock(request.expiresAt),
      ".",
    );
  }
  nothing.hidden = cards.size > 0;
  fill(
    sessions,
    desk.unused.length > 0 && [
      h("h2", "", "Approved, and not yet used"),
      h("ul", "card rows", desk.unused.map(unused)),
    ],
    desk.sessions.length > 0 && [
      h("h2", "", "Granted for a session"),
      h("ul", "card rows", desk.sessions.map(session)),
    ],
  );
}

function settle() {
  for (const { actions } of cards.values()) {
    actions.disabled = true;
    setTimeout(() => actions.removeAttribute("disabled"), SETTLING_MS);
  }
}

/** @param {Pending} request */
function add(request) {
  const choose = (/** @type {import("./hub.js").Choice} */ choice) =>
    button(LABELS[choice], () => ask("answer", { id: request.id, choice }), { className: choice, title: TIPS[choice] });
  const parts = {
    changes: h("ul", "changes"),
    status: h("p", "muted"),
    actions: h("fieldset", "actions", request.choices.map(choose)),
  };
  const isRisky = request.risk === "critical" || request.risk === "unsafe";
  const card = h(
    "article",
    { className: "card request", tabIndex: -1, ariaLabel: request.title },
    h(
      "div",
      "heading",
      h("h2", "", request.title),
      isRisky && h("span", "tag bad", request.risk),
      h("span", "muted", clock(request.askedAt)),
    ),
    parts.changes,
    facts([
      ["From", callerOf(request)],
      [
        "Tool",
        h("span", "", h("code", "", request.tool), h("span", "muted", ` ${request.capability}, request ${request.id}`)),
      ],
      ["Arguments", exact(request.arguments)],
    ]),
    parts.actions,
    parts.status,
  );
  list.append(card);
  cards.set(request.id, { card, ...parts });
  return parts;
}

/** @param {Pending} request */
function unused(request) {
  const about = h("div", "grow", request.preview[0] ?? request.title, h("div", "muted", callerOf(request)));
  return h(
    "li",
    "",
    about,
    button("Revoke", () => ask("revoke", request.id), { id: `revoke-${request.id}` }),
  );
}

/** @param {import("./hub.js").Grant} grant */
function session(grant) {
  const about = h(
    "div",
    "grow",
    h("code", "", grant.tool),
    " until ",
    clock(grant.expiresAt),
    h("div", "muted", callerOf(grant)),
  );
  return h(
    "li",
    "",
    about,
    button("Revoke", () => ask("revoke", grant.id), { id: `revoke-${grant.id}` }),
  );
}

/**
 * A key answers only the card that has the focus, and a card never takes the focus by itself.
 * @param {string} key
 */
export function onKey(key) {
  const all = [...cards.values()].map(({ card }) => card);
  const at = all.findIndex((card) => card.contains(document.activeElement));
  const choice = { o: "once", s: "session", d: "decline" }[key];
  if (key === "j" || key === "k") all[at < 0 ? 0 : at + (key === "j" ? 1 : -1)]?.focus();
  const pressed = choice && all[at]?.querySelector(`button.${choice}`);
  if (pressed instanceof HTMLButtonElement) pressed.click();
}
