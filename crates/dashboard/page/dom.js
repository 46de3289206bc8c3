// Builds elements. Strings only ever become text nodes, so nothing from a game can become markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} properties Or just the class.
 * @param {...(Child | Child[])} children
 */
export function h(tag, properties, ...children) {
  const element = document.createElement(tag);
  if (properties) Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  element.append(...present(children));
  return element;
}

/** @param {(Child | Child[])[]} children */
function present(children) {
  return children.flat().flatMap((child) => (child ? [child] : []));
}

/**
 * Replaces an element's content. The focus stays on the control with the same id.
 * @param {Element} parent
 * @param {...(Child | Child[])} children
 */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement?.id : "";
  parent.replaceChildren(...present(children));
  if (focused) document.getElementById(focused)?.focus();
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no ${id}.`);
  return element;
}

let toastTimer = 0;

/** @param {string} text */
export function toast(text, isError = false) {
  Object.assign(byId("toast"), { textContent: text, className: isError ? "shown error" : "shown" });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").classList.remove("shown"), isError ? 9000 : 3000);
}

/**
 * Runs an action, and shows what it says or why it failed.
 * @param {() => Promise<unknown>} action
 */
export async function attempt(action) {
  try {
    const said = await action();
    if (typeof said === "string") toast(said);
  } catch (error) {
    toast(error instanceof Error ? error.message : String(error), true);
  }
}

/**
 * @param {string} label
 * @param {() => Promise<unknown>} action
 * @param {Partial<HTMLButtonElement>} properties
 */
export function button(label, action, properties = {}) {
  return h("button", { type: "button", onclick: () => attempt(action), ...properties }, label);
}

/**
 * @param {string} title
 * @param {...(Child | Child[])} advice
 */
export function empty(title, ...advice) {
  return h("div", "empty", h("h2", "", title), h("p", "", ...advice));
}

/** @param {[string, Child][]} pairs */
export function facts(pairs) {
  return h(
    "dl",
    "",
    pairs.flatMap(([label, value]) => (value ? [h("dt", "", label), h("dd", "", value)] : [])),
  );
}

/**
 * The time of day, and the date unless it is today.
 * @param {number | string} when
 */
export function clock(when) {
  const time = new Date(when);
  const isToday = time.toDateString() === new Date().toDateString();
  const text = time.toLocaleString([], isToday ? { timeStyle: "medium" } : { dateStyle: "medium", timeStyle: "short" });
  return h("time", { dateTime: time.toISOString() }, text);
}

/** @param {{caller: string, client: string | null}} who */
export function callerOf({ caller, client }) {
  return client ? `${caller} (it calls itself “${client}”)` : caller;
}

/**
 * Arguments as exact JSON. Characters that would hide or reorder text are spelled out.
 * @param {unknown} value
 */
export function exact(value) {
  const escaped = (/** @type {string} */ mark) =>
    mark
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join("");
  return h("pre", "", JSON.stringify(value, null, 2).replace(/[\p{Cf}\p{Zl}\p{Zp}]/gu, escaped));
}

/** The ids of the folds that are open, which stay so when a view is drawn anew. */
const unfolded = new Set();

/**
 * @param {string} id
 * @param {string} label
 * @param {Element} content
 */
export function fold(id, label, content) {
  const details = h("details", { open: unfolded.has(id) }, h("summary", { id }, label), content);
  details.ontoggle = () => (details.open ? unfolded.add(id) : unfolded.delete(id));
  return details;
}

export const MODE_TONES = { allow: "good", ask: "warn", deny: "bad" };

/**
 * @param {string} name The rule's.
 * @param {unknown} current
 * @param {(mode: string | null) => void} choose
 */
export function modeChooser(name, current, choose) {
  const choice = (/** @type {string | null} */ mode) => {
    const onchange = () => choose(mode);
    const input = h("input", { type: "radio", id: `${name} ${mode}`, name, checked: current === mode, onchange });
    return h("label", "", input, h("span", "", mode ?? "inherit"));
  };
  const group = { className: "segments", role: "radiogroup", ariaLabel: name };
  return h("div", group, [null, "deny", "ask", "allow"].map(choice));
}

let press = Promise.resolve();
addEventListener("pointerdown", () => {
  press = new Promise((resolve) => {
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => setTimeout(resolve), { once: true });
  });
});

/** A view that redraws by itself waits for this: a button that is replaced in mid-press would lose its click. */
export function released() {
  return press;
}
