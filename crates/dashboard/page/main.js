// The page's frame: which view shows, the theme, the keys, and the loop that follows the hub.
import * as activity from "./activity.js";
import * as approvals from "./approvals.js";
import * as connections from "./connections.js";
import { attempt, byId, fill, h } from "./dom.js";
import { ask, SignedOut, signInFromLink, signOut, words } from "./hub.js";
import * as jobs from "./jobs.js";
import * as policy from "./policy.js";
import * as providers from "./providers.js";

const VIEWS = { approvals, activity, jobs, providers, policy, connections };
const THEMES = ["auto", "light", "dark"];

/** @type {import("./hub.js").State | null} Null while signed out. */
let state = null;

function show() {
  const wanted = location.hash.slice(1) in VIEWS ? location.hash.slice(1) : "approvals";
  for (const [name, view] of Object.entries(VIEWS)) {
    const isShown = state !== null && name === wanted;
    byId(`${name}-view`).hidden = !isShown;
    document.querySelector(`nav [href="#${name}"]`)?.setAttribute("aria-current", isShown ? "page" : "false");
    if (state && isShown) view.render(state);
  }
  for (const part of document.querySelectorAll("nav, footer")) part.toggleAttribute("hidden", state === null);
  const waiting = state?.desk.requests.length ?? 0;
  Object.assign(byId("waiting"), { hidden: waiting === 0, textContent: String(waiting) });
  Object.assign(byId("unreviewed"), { hidden: !state?.unreviewed, textContent: String(state?.unreviewed) });
  document.title = waiting ? `(${waiting}) Gamewarden` : "Gamewarden";
  const announcement = waiting ? `Requests that wait for approval: ${waiting}` : "";
  if (byId("announcer").textContent !== announcement) byId("announcer").textContent = announcement;
  const fault = state?.fault ? `Writes are refused. ${words(state.fault)}` : "";
  Object.assign(byId("fault"), { hidden: !fault, textContent: fault });
  const chip = (/** @type {import("./hub.js").Game} */ { status, title }, /** @type {number} */ n) =>
    h(
      "a",
      { id: `chip-${n}`, href: "#connections", className: `chip ${status}` },
      status === "live" ? title : `${title}: ${status}`,
    );
  fill(byId("health"), state?.games.map(chip) ?? []);
}

async function follow() {
  let known = "";
  for (;;) {
    let trouble = null;
    try {
      state = await ask("state", known);
    } catch (error) {
      trouble = error;
    }
    const isSignedOut = trouble instanceof SignedOut;
    // Requests live in the hub's memory, so they have gone with it.
    if (trouble && state)
      state = isSignedOut
        ? null
        : { ...state, games: [], endpoint: null, desk: { requests: [], unused: [], sessions: [] } };
    byId("signed-out").hidden = !isSignedOut;
    byId("offline").hidden = !trouble || isSignedOut;
    const version = trouble ? "" : (state?.version ?? "");
    if (version !== known) show();
    known = version;
    if (trouble) await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

/** @param {string} theme */
function setTheme(theme) {
  localStorage.setItem("theme", theme);
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = `Theme: ${theme}`;
  byId("theme").onclick = () => setTheme(THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length] ?? "auto");
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const isTyping =
    event.target instanceof Element && event.target.matches("input[type=text], input[type=search], textarea, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const view = Object.keys(VIEWS)[Number(event.key) - 1];
  if (view) location.hash = view;
  else if (!byId("approvals-view").hidden) approvals.onKey(event.key.toLowerCase());
}

setTheme(localStorage.getItem("theme") ?? "auto");
addEventListener("keydown", onKey);
addEventListener("hashchange", () => attempt(signInFromLink).then(show));
byId("sign-out").onclick = () => attempt(signOut);
await attempt(signInFromLink);
follow();
