// Jobs, newest first. One that is open shows its steps and its log.
import { attempt, button, byId, clock, empty, exact, facts, fill, h, released } from "./dom.js";
import { ask } from "./hub.js";

/** @typedef {import("./hub.js").Job} Job */

/** @type {Record<string, string>} */
const TONES = {
  running: "accent",
  completed: "good",
  done: "good",
  paused: "warn",
  interrupted: "warn",
  pending: "bad",
  failed: "bad",
  unknown: "bad",
};

let [loaded, latestLoad, pages] = ["", 0, 1];
/** @type {Map<string, number | undefined>} Each open job, and the step that it is shown from. */
const opened = new Map();
/** @type {Set<string>} */
const openedSteps = new Set();

/** @param {import("./hub.js").State} state */
export function render({ jobsVersion }) {
  if (jobsVersion !== loaded) attempt(load);
  loaded = jobsVersion;
}

async function load() {
  const thisLoad = ++latestLoad;
  let { jobs, nextCursor, loss } = await ask("jobs");
  for (let page = 1; page < pages && nextCursor; page++) {
    const more = await ask("jobs", nextCursor);
    [jobs, nextCursor] = [[...jobs, ...more.jobs], more.nextCursor];
  }
  const cards = await Promise.all(jobs.map(card));
  await released();
  if (thisLoad !== latestLoad) return;
  const nothing = empty(
    "No jobs",
    "An assistant starts one with start_job, and you with ",
    h("code", "", "gamewarden jobs start"),
    ".",
  );
  const more = reloading("Show more", "more-jobs", () => pages++);
  fill(
    byId("jobs-view"),
    h(
      "div",
      "stack",
      loss && h("p", "problem", loss),
      cards,
      jobs.length === 0 && nothing,
      nextCursor && h("div", "", more),
    ),
  );
}

/**
 * @param {string} label
 * @param {string} id
 * @param {() => unknown} change
 */
function reloading(label, id, change) {
  return button(label, async () => Promise.resolve(change()).then(load), { id });
}

/** @param {string} state */
function tag(state) {
  return h("span", `tag ${TONES[state] ?? ""}`, state);
}

/** @param {Job} job */
async function card(job) {
  const { id, state, currentStep: step } = job;
  const [value = 0, max = 1] = job.progress.split("/").map(Number);
  const isOver = state === "completed" || state === "cancelled";
  const isActive = state === "running" || state === "queued";
  const isStuck = !isOver && (step?.state === "failed" || step?.state === "unknown");
  const steer = (/** @type {string} */ label, /** @type {string} */ action, className = "") =>
    button(label, () => ask("steer", { [action]: id }), { id: `${action}-${id}`, className });
  const repair = (/** @type {string} */ label, /** @type {string} */ action) =>
    button(label, () => ask("steer", { update: { id, action, step: step?.id, resume: true } }), {
      id: `${action}-${id}`,
    });
  return h(
    "article",
    "card",
    h(
      "div",
      "heading",
      h("h2", "", job.name),
      tag(state),
      h("span", "muted", `${job.progress} steps · `, clock(job.updated)),
    ),
    h("progress", { value, max, ariaLabel: "Steps done" }),
    job.reason && h("p", "", job.reason),
    step && !isOver && h("p", "muted", `Step ${step.id}: `, h("code", "", step.tool)),
    isStuck && h("p", "problem lines", step?.error),
    h(
      "div",
      "actions",
      isActive && steer("Pause", "pause"),
      state === "paused" && !isStuck && steer("Resume", "resume", "once"),
      isStuck && repair(step?.state === "unknown" ? "Run it again" : "Retry", "retry"),
      isStuck && repair("Skip", "skip"),
      !isOver && steer("Cancel", "cancel", "decline"),
      reloading(
        opened.has(id) ? "Hide steps" : "Show steps",
        `open-${id}`,
        () => opened.delete(id) || opened.set(id, undefined),
      ),
    ),
    opened.has(id) && (await detail(id, max)),
  );
}

/**
 * @param {string} id
 * @param {number} total
 */
async function detail(id, total) {
  const { steps, log, creator } = await ask("job", { id, from_step: opened.get(id) });
  const [first, last] = [steps[0]?.number ?? 1, steps.at(-1)?.number ?? total];
  const from = (/** @type {string} */ label, /** @type {number} */ number) =>
    reloading(`${label} steps`, `${label}-${id}`, () => opened.set(id, number));
  return [
    h(
      "div",
      "log",
      steps.map((step) => stepRow(id, step)),
    ),
    h(
      "div",
      "actions",
      first > 1 && from("Earlier", Math.max(1, first - steps.length)),
      last < total && from("Later", last + 1),
    ),
    facts([
      ["From", creator],
      ["Id", id],
      ["Log", h("pre", "", log.join("\n"))],
    ]),
  ];
}

/**
 * @param {string} job
 * @param {import("./hub.js").Step} step
 */
function stepRow(job, step) {
  const key = `step-${job}-${step.id}`;
  const summary = h(
    "summary",
    { id: key, onclick: () => void (openedSteps.delete(key) || openedSteps.add(key)) },
    h("span", "muted", `${step.number}. ${step.id}`),
    tag(step.state),
    h("code", "", step.tool),
    h("span", "gist", step.note),
  );
  const more = facts([
    ["If", step.if],
    ["Arguments", step.args !== undefined && exact(step.args)],
    ["Result", step.result !== undefined && exact(step.result)],
    ["Cut", step.cut && h("code", "", `gamewarden jobs get ${job} --step ${step.id}`)],
    ["Error", step.error && h("span", "lines", step.error)],
    ["Attempts", String(step.attempts)],
  ]);
  return h("details", { open: openedSteps.has(key) }, summary, more);
}
