// How memories and instincts are named and explained.

import { capital, spaced } from "../../core/format.js";

export const KINDS = `note decision preference constraint guidance claim observation architecture_note
  resolved_blocker risk artifact task summary work_session message`.split(/\s+/);
export const DOMAINS = `architecture best_practice code_style deployment error_fix git known_issue prerequisite
  reminder testing`.split(/\s+/);
export const SALIENCE = { 1: "1 · Minor", 2: "2 · Low", 3: "3 · Usual", 4: "4 · High", 5: "5 · Essential" };

export const options = (names) => Object.fromEntries(names.map((name) => [name, capital(spaced(name))]));
export const clipped = (text, most) => (text.length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);

export const isInstinct = (item) => item.type === "instinct";
export const isRefuted = (item) => item.status === "stale" && item.verdict === "refuted";
export const isPutAside = (item) => ["superseded", "retired"].includes(item.status);
export const isWaiting = (item) => ["candidate", "stale", "quarantined"].includes(item.status);
export const isDone = (item) => (item.task ?? item).state === "done";

export function kindOf(item) {
  if (isInstinct(item)) return capital(spaced(item.domain));
  return capital(spaced(item.attached ? "attachment" : (item.slot ?? item.kind)));
}

/** Its status, as the command line names it, and that badge's tone. */
export function standing(item) {
  if (isDone(item)) return ["done", "good"];
  return [item.status, { active: "good", superseded: "violet", retired: "" }[item.status] ?? "warn"];
}

/** The verdict of the code or of a person that gave it its status, if any. */
export function verdictOn(item) {
  if (isDone(item)) return null;
  return isRefuted(item) ? "refuted" : item.status === "retired" && item.decision === "rejected" && "rejected";
}

/** Why it has its status, as a sentence; none for one that is simply active. */
export function why(item) {
  if (isRefuted(item)) return `The code contradicts it: ${item.reason}.`;
  if (item.reason) return `${capital(item.reason)}.`;
  return {
    candidate: isInstinct(item) ? "It has not held in enough sessions yet." : "No person has confirmed it.",
    stale: "The latest sessions speak against it.",
    superseded: "Another took its place.",
  }[item.status];
}

/** What its status means for the agent. */
export function effect(item) {
  if (isDone(item)) return "";
  if (isRefuted(item)) return "It is withheld until the code agrees again.";
  if (item.status === "stale") return "It is withheld until it holds again.";
  if (item.status === "candidate" && isInstinct(item)) return "It is offered only on a close match.";
  if (isWaiting(item)) return "It is withheld until you promote it.";
  return isPutAside(item) ? "It is no longer offered." : "";
}
