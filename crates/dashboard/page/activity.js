// The log, newest first.
import { attempt, button, byId, callerOf, clock, empty, exact, facts, fill, h } from "./dom.js";
import { ask } from "./hub.js";

/** @typedef {import("./hub.js").Row} Row */

const PAGE = 50;
const MOST = 500;
/** @type {[string, object][]} */
const FILTERS = [
  ["Everything", {}],
  ["All but plain reads", { notable: true }],
  ["Writes", { kind: "write" }],
  ["Approvals", { kind: "approval" }],
  ["Denials", { decision: "denied" }],
  ["Errors", { outcome: "error" }],
  ["Unknown outcomes", { outcome: "unknown" }],
];

let [loaded, limit, latestLoad] = ["", PAGE, 0];
const restart = () => attempt(() => load(PAGE));
const chooser = h(
  "select",
  { ariaLabel: "Show", onchange: restart },
  FILTERS.map(([label]) => h("option", "", label)),
);
const search = h("input", {
  type: "search",
  className: "grow",
  placeholder: "Search",
  ariaLabel: "Search",
  oninput: restart,
});
const list = h("div", "card log");
const foot = h("div", "");
byId("activity-view").append(h("div", "toolbar", chooser, search), list, foot);

/** @type {Map<string, HTMLElement>} Kept from one load to the next, so that an entry that is open stays so. */
let entries = new Map();

/** @param {import("./hub.js").State} state */
export function render({ activityVersion }) {
  if (activityVersion !== loaded) attempt(() => load(limit));
  loaded = activityVersion;
}

/** @param {number} count */
async function load(count) {
  const thisLoad = ++latestLoad;
  limit = count;
  const rows = await ask("activity", {
    ...FILTERS[chooser.selectedIndex]?.[1],
    text: search.value.trim() || null,
    limit,
  });
  if (thisLoad !== latestLoad) return;
  const keyOf = (/** @type {Row} */ row) => `${row.id} ${row.time} ${row.outcome} ${row.canUndo}`;
  entries = new Map(rows.reverse().map((row) => [keyOf(row), entries.get(keyOf(row)) ?? entry(row)]));
  fill(list, [...entries.values()]);
  list.hidden = rows.length === 0;
  const isFiltered = chooser.selectedIndex > 0 || search.value !== "";
  const nothing = isFiltered
    ? empty("Nothing matches", "Try another filter, or fewer words.")
    : empty(
        "No activity yet",
        "Every call, denial and approval appears here. Try ",
        h("code", "", "gamewarden --demo foundry search dragon"),
        ".",
      );
  const more =
    limit < MOST
      ? button("Show more", () => load(limit + PAGE), { id: "more" })
      : h("p", "muted", h("code", "", "gamewarden activity"), " has older entries.");
  fill(foot, rows.length === 0 && nothing, rows.length === limit && more);
}

/**
 * A word for how it ended, and its colour.
 * @param {Row} row
 * @returns {[string, string]}
 */
function verdict({ kind, decision, outcome, undoneBy }) {
  if (undoneBy) return ["undone", ""];
  if (kind === "approval")
    return decision === "expired" || decision === "withdrawn"
      ? [decision, "warn"]
      : [decision === "declined" ? "you said no" : "you said yes", "accent"];
  if (decision === "denied" || decision === "declined") return [decision, "bad"];
  if (outcome === "not_run") return [decision === "awaiting" ? "asked" : decision.replace("_", " "), "warn"];
  if (outcome === "ok") return kind === "write" ? ["done", "good"] : ["read", ""];
  return [outcome, outcome === "error" ? "bad" : "warn"];
}

/** @param {Row} row */
export function entry(row) {
  const [word, tone] = verdict(row);
  const given = row.arguments && typeof row.arguments === "object" ? Object.values(row.arguments) : [];
  const gist =
    row.preview.split("\n")[0] || given.map((it) => (typeof it === "string" ? it : JSON.stringify(it))).join(", ");
  const summary = h(
    "summary",
    { id: `entry-${row.id}` },
    h("span", "muted", clock(Date.parse(row.time) + (row.kind === "approval" ? 0 : row.durationMs))),
    h("span", `tag ${tone}`, word),
    h("code", "", row.tool),
    h("span", "gist", gist),
    row.canUndo &&
      button("Undo", () => ask("undo", row.id).then(() => "Undone."), { id: `undo-${row.id}`, className: "undo" }),
  );
  const details = facts([
    ["From", callerOf(row)],
    ["Change", row.preview && h("span", "lines", row.preview)],
    [
      "Decision",
      [row.decision.replace("_", " "), row.approval && `request ${row.approval}`].filter(Boolean).join(", "),
    ],
    ["Outcome", `${row.outcome.replace("_", " ")}, after ${row.durationMs.toFixed(1)} ms. ${row.note}`],
    ["Arguments", exact(row.arguments)],
    ["Entry", row.undoneBy ? `${row.id}, undone by ${row.undoneBy}` : String(row.id)],
  ]);
  return h("details", "", summary, details);
}
