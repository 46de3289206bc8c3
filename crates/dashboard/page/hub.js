// Talks to the hub, and says what shape its answers have.

/**
 * @typedef {"once" | "session" | "always" | "decline"} Choice
 * @typedef {"allow" | "ask" | "deny"} Mode
 * @typedef {{message: string, hint?: string, candidates?: string[]}} Fault
 * @typedef {{id: string, caller: string, client: string | null, tool: string, title: string, capability: string,
 *   risk: string, arguments: unknown, preview: string[], midRun: boolean, awaited: boolean, askedAt: number,
 *   expiresAt: number, choices: Choice[]}} Pending
 * @typedef {{id: string, caller: string, client: string | null, tool: string, expiresAt: number}} Grant
 * @typedef {{game: string, status: string, title: string, facts: [string, string][], problem: string | null}} Game
 * @typedef {{version: string, desk: {requests: Pending[], unused: Pending[], sessions: Grant[]}, games: Game[],
 *   endpoint: string | null,
 *   fault: Fault | null, policyVersion: string, activityVersion: string, jobsVersion: string,
 *   providersVersion: string, unreviewed: number}} State
 * @typedef {{id: number, time: string, kind: string, caller: string, client: string | null, tool: string,
 *   arguments: unknown, preview: string, decision: string, approval: string | null, outcome: string, note: string,
 *   durationMs: number, canUndo: boolean, undoneBy: number | null}} Row
 * @typedef {{id: string, name: string, state: string, reason?: string, progress: string, updated: string,
 *   currentStep?: {id: string, tool: string, state: string, error?: string}}} Job
 * @typedef {{number: number, id: string, tool: string, state: string, note?: string, if?: string, args?: unknown,
 *   result?: unknown, cut?: boolean, error?: string, attempts: number}} Step
 * @typedef {{mode: Mode, rule: string, ownMode: Mode | null}} Ruled
 * @typedef {{name: string, state: string, connected: boolean, description: string, version: string,
 *   game: string | null, suspension: string | null, changes: string[], fingerprint: string, login: string | null, loggedAs: string[],
 *   tools: (Ruled & {name: string, description: string, inputSchema: unknown, capabilities: string[]})[],
 *   capabilities: (Ruled & {id: string, title: string, risk: string})[],
 *   uses: {tool: string, state: string, problem: string | null}[]}} Provider
 * @typedef {{name: string, settings: Record<string, string | number | string[]>, keys: string[]}} Subject
 * @typedef {{tool: string, title: string, capability: string, mode: Mode, because: string, except?: string}} Explanation
 * @typedef {{text: string, fault: Fault | null, switches: Record<string, boolean>, rules: Subject[],
 *   tools: Explanation[]}} Overview
 * @typedef {{state: State, activity: Row[], policy: Overview, token: string, login: string, answer: null,
 *   revoke: number, undo: null, edit: null, http: null, logout: null, jobs: {jobs: Job[], nextCursor?: string, loss: string | null},
 *   job: {creator: string, steps: Step[], log: string[]}, steer: Job, providers: [Provider[], Fault[]], rule: null}} Answers
 */

const SESSION = "session";

export class SignedOut extends Error {}

/** @param {Fault} fault */
export function words({ message, hint, candidates = [] }) {
  return [message, ...candidates.map((line) => `${line}.`), hint].filter(Boolean).join(" ");
}

/**
 * @template {keyof Answers} Name
 * @param {Name} name
 * @param {unknown} body
 * @returns {Promise<Answers[Name]>}
 */
export async function ask(name, body = null) {
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${localStorage.getItem(SESSION)}` };
  const response = await fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The hub does not answer.");
  });
  if (response.status === 401) throw new SignedOut("This page is signed out.");
  if (response.ok) return response.json();
  const isOurs = response.headers.get("Content-Type") === "application/json";
  throw new Error(isOurs ? words(await response.json()) : await response.text());
}

/** Trades the code in a login link for a session, and takes it out of the address bar and the history. */
export async function signInFromLink() {
  const code = new URLSearchParams(location.hash.slice(1)).get("login");
  if (!code) return;
  history.replaceState(null, "", "/#approvals");
  localStorage.setItem(SESSION, await ask("login", code));
}

export async function signOut() {
  await ask("logout");
  localStorage.removeItem(SESSION);
}
