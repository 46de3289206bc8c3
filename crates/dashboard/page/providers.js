// A card for each provider: what it offers, what you have said to it, and what it has done.
import { entry } from "./activity.js";
import { attempt, button, byId, empty, exact, facts, fill, fold, h, MODE_TONES, modeChooser, released } from "./dom.js";
import { ask, words } from "./hub.js";

/** @typedef {import("./hub.js").Provider} Provider */

/** @type {Record<string, [string, string]>} */
const STATES = {
  undecided: ["new", "warn"],
  awaiting_consent: ["changed", "warn"],
  enabled: ["enabled", "good"],
  kept_disabled: ["disabled", ""],
  suspended: ["suspended", "bad"],
};
/** A provider that changes its offer just before a click must not get that click's consent. */
const READING_MS = 1500;

let [loaded, latestLoad] = ["", 0];
/** @type {Map<string, {fingerprint: string, since: number}>} What each card shows, and since when. */
const shown = new Map();
/** @type {Map<string, HTMLElement>} Kept from one load to the next, so that an entry that is open stays so. */
const entries = new Map();

/** @param {import("./hub.js").State} state */
export function render({ providersVersion, policyVersion, activityVersion }) {
  const version = [providersVersion, policyVersion, activityVersion].join();
  if (version !== loaded) attempt(load);
  loaded = version;
}

async function load() {
  const thisLoad = ++latestLoad;
  const [providers, damaged] = await ask("providers");
  const logs = await Promise.all(providers.map(({ loggedAs }) => ask("activity", { anyOf: loggedAs, limit: 10 })));
  await released();
  if (thisLoad !== latestLoad) return;
  const earlier = new Map(entries);
  entries.clear();
  const kept = (/** @type {string} */ name, /** @type {import("./hub.js").Row} */ row) => {
    const key = `${name} ${row.id} ${row.outcome}`;
    const element = earlier.get(key) ?? entry(row);
    entries.set(key, element);
    return element;
  };
  const cards = providers.map((it, n) =>
    card(
      it,
      (logs[n] ?? []).reverse().map((row) => kept(it.name, row)),
    ),
  );
  const nothing = empty(
    "No providers",
    "A program that offers tools appears here for your review, before any assistant sees them.",
  );
  const problems = damaged.map((fault) => h("p", "problem", words(fault)));
  fill(byId("providers-view"), h("div", "stack", problems, cards, cards.length === 0 && nothing));
}

/**
 * @param {Provider} provider
 * @param {HTMLElement[]} log
 */
function card(provider, log) {
  const { name, state, connected, tools, capabilities, uses } = provider;
  const [word, tone] = STATES[state] ?? [state, ""];
  const part = (/** @type {string} */ title, /** @type {HTMLElement[]} */ rows) =>
    rows.length > 0 && h("div", "", h("h3", "", title), h("ul", "rows", rows));
  return h(
    "article",
    { className: "card", ariaLabel: name },
    h(
      "div",
      "heading",
      h("h2", "", name),
      h("span", `tag ${tone}`, word),
      h("span", "muted", connected ? "running" : "not running"),
    ),
    provider.suspension && h("p", "problem", provider.suspension),
    provider.changes.length > 0 &&
      h(
        "ul",
        "changes",
        provider.changes.map((line) => h("li", "change", line)),
      ),
    facts([
      ["It says", provider.description],
      ["Version", provider.version],
      ["Acts in", provider.game],
      ["Foundry", provider.login],
    ]),
    part(
      "Capabilities",
      capabilities.map((it) => h("li", "", ruled(it, it.title, h("div", "muted", `${it.id}, ${it.risk} risk`)))),
    ),
    part("Tools", tools.map(tool)),
    part("Its jobs use, with the login of whoever enables it", uses.map(use)),
    actions(provider),
    log.length > 0 && fold(`log ${name}`, "Latest activity", h("div", "log", log)),
  );
}

/** @param {Provider["tools"][number]} it */
function tool(it) {
  const about = h("div", "lines", it.description);
  const declared = h("div", "muted", it.capabilities.join(", "));
  return h(
    "li",
    "",
    ruled(it, h("code", "", it.name), about, declared),
    fold(`schema ${it.rule}`, "Parameters", exact(it.inputSchema)),
  );
}

/** @param {Provider["uses"][number]} it */
function use({ tool, state, problem }) {
  const tag = h("span", `tag ${problem ? "warn" : "good"}`, problem ? state.replace("_", " ") : "ready");
  return h("li", "", h("div", "grow", h("code", "", tool), " ", tag, problem && h("div", "muted", problem)));
}

/**
 * @param {import("./hub.js").Ruled} subject
 * @param {import("./dom.js").Child} title
 * @param {...import("./dom.js").Child} details
 */
function ruled({ mode, rule, ownMode }, title, ...details) {
  const save = (/** @type {string | null} */ mode) =>
    attempt(() =>
      ask("edit", { name: rule, settings: { mode } })
        .then(() => "Saved.")
        .finally(load),
    );
  return [
    h("div", "grow", title, " ", h("span", `tag ${MODE_TONES[mode]}`, mode), details),
    modeChooser(rule, ownMode, save),
  ];
}

/** @param {Provider} provider */
function actions({ name, state, fingerprint }) {
  const before = shown.get(name);
  if (before?.fingerprint !== fingerprint)
    shown.set(name, { fingerprint, since: before ? performance.now() : -READING_MS });
  const rule = (/** @type {string} */ label, /** @type {string} */ verb, className = "", more = {}) =>
    button(label, () => ask("rule", { name, verb, ...more }), { id: `${verb}-${name}`, className });
  const enable = rule("Enable", "enable", "once", { fingerprint });
  const unread = (shown.get(name)?.since ?? 0) + READING_MS - performance.now();
  enable.disabled = unread > 0;
  setTimeout(() => enable.removeAttribute("disabled"), unread);
  const forget = async () =>
    confirm(`Forget ${name}, cancel its jobs and take back what it was allowed?`) &&
    ask("rule", { name, verb: "forget" });
  const isSuspended = state === "suspended";
  return h(
    "div",
    "actions",
    !isSuspended && state !== "enabled" && enable,
    !isSuspended && state !== "kept_disabled" && rule(state === "enabled" ? "Disable" : "Keep disabled", "disable"),
    state === "enabled" && rule("Suspend", "suspend", "", { reason: "A person suspended it." }),
    isSuspended && rule("Lift the suspension", "lift"),
    button("Forget", forget, { id: `forget-${name}`, className: "decline" }),
  );
}
