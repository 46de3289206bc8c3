// The policy editor. Each control saves at once, into policy.toml, and keeps that file's comments.
import { attempt, button, byId, fill, fold, h, MODE_TONES, modeChooser } from "./dom.js";
import { ask } from "./hub.js";

/**
 * @typedef {import("./hub.js").Overview} Overview
 * @typedef {import("./hub.js").Subject} Subject
 */

/** @type {[string, string, string][]} */
const SWITCHES = [
  ["actions", "Actions", "Tools of the action class may run where no rule speaks."],
  ["unsafe", "Unsafe tools", "Tools of the unsafe class may run where no rule speaks."],
  ["elicitation", "Ask in the assistant’s own window", "Only for a client that you trust to show you every question."],
];
const COUNTS = ["calls_per_minute", "max_results"];

let [loaded, base] = ["", ""];

const controls = h("fieldset", "stack");
const source = h("textarea", {
  id: "source",
  rows: 12,
  spellcheck: false,
  ariaLabel: "policy.toml",
  placeholder: '[capability."foundry.write"]\nmode = "ask"',
});
const saveSource = async () => {
  const text = base.includes("\r\n") ? source.value.replaceAll("\n", "\r\n") : source.value;
  await ask("edit", { base, text });
  base = text;
  return "Saved.";
};
const file = h(
  "div",
  "card",
  h("h2", "", "policy.toml"),
  source,
  h(
    "div",
    "actions",
    button("Save", saveSource, { className: "once" }),
    button("Discard changes", () => load(true)),
  ),
);
byId("policy-view").append(h("div", "stack", controls, file));

/** @param {import("./hub.js").State} state */
export function render({ policyVersion }) {
  if (policyVersion !== loaded) attempt(load);
  loaded = policyVersion;
}

async function load(discard = false) {
  const overview = await ask("policy");
  // Text that someone is still typing is not overwritten. Saving it then says that the file has changed.
  if (discard || source.value === base.replaceAll("\r\n", "\n")) [base, source.value] = [overview.text, overview.text];
  const isTool = (/** @type {Subject} */ { name }) => overview.tools.some(({ tool }) => tool === name);
  const capabilities = overview.rules.filter((subject) => !isTool(subject));
  const roots = [...new Set(capabilities.map(({ name }) => name.split(".")[0]))];
  const game = (/** @type {string | undefined} */ root) =>
    h(
      "div",
      "card",
      h("h2", "game", root),
      h(
        "ul",
        "rows",
        capabilities.filter(({ name }) => name.split(".")[0] === root).map((it) => capability(overview, it)),
      ),
    );
  const drafts = [...controls.querySelectorAll("input[type=text], textarea")].filter(
    (it) => it === document.activeElement,
  );
  controls.disabled = overview.fault !== null;
  fill(
    controls,
    h("p", "muted", "The most specific rule wins: a tool’s own, then its capability’s, then the ones above."),
    roots.map(game),
    h(
      "div",
      "card",
      h("h2", "", "Switches"),
      h(
        "ul",
        "rows",
        SWITCHES.map((it) => toggle(overview, it)),
      ),
    ),
  );
  for (const draft of drafts) keepTyping(draft);
}

/** @param {Element} draft The field that had the focus before the controls were made anew. */
function keepTyping(draft) {
  document.getElementById(draft.id)?.replaceWith(draft);
  if (draft instanceof HTMLElement) draft.focus();
}

/** @param {object} edit */
function save(edit) {
  return attempt(() =>
    ask("edit", edit)
      .then(() => "Saved.")
      .finally(load),
  );
}

/**
 * @param {Overview} overview
 * @param {Subject} subject
 */
function capability(overview, subject) {
  const below = overview.tools.filter((it) => `${it.capability}.`.startsWith(`${subject.name}.`));
  const own = below.filter((it) => it.capability === subject.name);
  const tools = own.flatMap((it) =>
    overview.rules.filter(({ name }) => name === it.tool).map((rule) => h("li", "", row(rule, [it], it.title))),
  );
  const item = h(
    "li",
    "",
    row(subject, below, ""),
    tools.length > 0 && fold(`tools ${subject.name}`, `Tools (${tools.length})`, h("ul", "rows", tools)),
  );
  item.dataset.depth = String(subject.name.split(".").length);
  return item;
}

/**
 * @param {Subject} subject
 * @param {import("./hub.js").Explanation[]} covered
 * @param {string} title
 */
function row({ name, settings, keys }, covered, title) {
  const modes = [...new Set(covered.map(({ mode }) => mode))];
  const effect = modes.map((mode) =>
    h(
      "span",
      { className: `tag ${MODE_TONES[mode]}`, title: covered.find((it) => it.mode === mode)?.because ?? "" },
      mode,
    ),
  );
  const except = name.split(".").length === 2 && covered.find((it) => it.except)?.except;
  const limits = keys.filter((key) => key !== "mode");
  const set = limits
    .filter((key) => key in settings)
    .map((key) => `${key.replaceAll("_", " ")}: ${[settings[key]].flat().join(", ") || "none"}`);
  return [
    h(
      "div",
      "grow",
      h("code", "", name),
      " ",
      effect,
      title && h("div", "muted", title),
      except && h("div", "muted", `Allowed unasked for ${except}, until you choose a mode.`),
    ),
    modeChooser(name, settings.mode ?? null, (mode) => save({ name, settings: { mode } })),
    limits.length > 0 &&
      fold(
        `limits ${name}`,
        set.length > 0 ? `Limits (${set.join("; ")})` : "Limits",
        h(
          "div",
          "limits",
          limits.map((key) => limit(name, key, settings[key])),
        ),
      ),
  ];
}

/**
 * @param {string} name
 * @param {string} key
 * @param {Subject["settings"][string] | undefined} current
 */
function limit(name, key, current) {
  const isCount = COUNTS.includes(key);
  const common = { id: `${name} ${key}`, value: [current ?? []].flat().join("\n") };
  const field = isCount
    ? h("input", { ...common, type: "text", inputMode: "numeric", placeholder: "No limit" })
    : h("textarea", {
        ...common,
        rows: 2,
        placeholder: Array.isArray(current) ? "None: the list is empty" : "Any. One name or id to a line",
      });
  field.onchange = () => {
    const lines = field.value
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
    const count = Number.isInteger(Number(field.value)) ? Number(field.value) : field.value;
    save({ name, settings: { [key]: lines.length === 0 ? null : isCount ? count : lines } });
  };
  return h("label", "", h("span", "muted", key.replaceAll("_", " ")), field);
}

/**
 * @param {Overview} overview
 * @param {[string, string, string]} about
 */
function toggle({ switches }, [name, label, meaning]) {
  const input = h("input", { type: "checkbox", id: `switch ${name}`, checked: switches[name] ?? false });
  input.onchange = () => save({ name, on: input.checked });
  return h("li", "", h("label", "switch", input, h("span", "", label, h("div", "muted", meaning))));
}
