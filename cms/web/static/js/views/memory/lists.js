// The four lists: where each comes from, what narrows it, and what it says when it is empty.

import { changed, go, link } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { choice, empty } from "../../core/parts.js";
import { memoryEntry } from "./entry.js";
import { taskEntry } from "./tasks.js";
import { DOMAINS, KINDS, options } from "./words.js";

const TYPING_MS = 120;
const OTHER_STATUSES = { stale: "Stale", superseded: "Superseded", retired: "Retired" };

// A filter is a parameter of the address and of the route, with its label and its choices.
export const LISTS = {
  review: {
    label: "Review",
    filters: {
      status: ["Reason", { "": "Any reason", candidate: "Proposed", stale: "Stale", quarantined: "Quarantined" }],
    },
    entry: (item, shown) => memoryEntry(item, { ...shown, withReason: true }),
    none: [
      "check",
      "Nothing waits for review",
      "What an agent proposes, what the code contradicts and instincts in quarantine come here for your word.",
    ],
  },
  instincts: {
    label: "Instincts",
    filters: {
      domain: ["Domain", { "": "Any domain", ...options(DOMAINS) }],
      status: ["Status", { "": "Any status", ...options(["active", "candidate", "quarantined"]), ...OTHER_STATUSES }],
    },
    entry: memoryEntry,
    none: [
      "agent",
      "No instincts yet",
      "cms learns them from your sessions: commands that work, fixes for errors, and what you told the agent.",
    ],
  },
  memories: {
    label: "Memories",
    filters: {
      kind: ["Kind", { "": "Any kind", ...options(KINDS) }],
      status: ["Status", { "": "Active", any: "Any status", candidate: "Candidate", ...OTHER_STATUSES }],
    },
    parameters: ({ status = "active" }) => ({ status: status !== "any" && status }),
    entry: memoryEntry,
    none: [
      "note",
      "No active memories",
      "With New memory, state what no transcript shows: a decision, a constraint, a note on a file.",
    ],
  },
  tasks: {
    label: "Tasks",
    filters: { done: ["Which tasks", { "": "On the stack", true: "Finished too" }] },
    entry: taskEntry,
    none: ["check", "No task is open", "Start one, and each new session is told where the work stands."],
  },
};

export function tabOf(item) {
  if (item?.type === "instinct") return "instincts";
  return item?.task ? "tasks" : "memories";
}

/** What the address asks of a list, as its route takes it. */
export function parametersOf(tab, params) {
  const chosen = Object.fromEntries(["q", ...Object.keys(LISTS[tab].filters)].map((name) => [name, params[name]]));
  return { ...chosen, ...LISTS[tab].parameters?.(chosen) };
}

export function filters(tab, params, signal) {
  const narrow = (values) => signal.aborted || go(changed({ tab, id: null, ...values }), { replace: true });
  const label = `Filter ${LISTS[tab].label.toLowerCase()} by words`;
  const box = h("input.grow", { type: "search", name: "q", placeholder: "Filter", "aria-label": label });
  let typing;
  box.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(() => box.isConnected && narrow({ q: box.value }), TYPING_MS);
  };
  const select = ([name, [words, choices]]) =>
    Object.assign(choice(words, choices, params[name], (value) => narrow({ [name]: value })), { name });
  return [box, Object.entries(LISTS[tab].filters).map(select)];
}

export function whenEmpty(tab, params) {
  if (!["q", ...Object.keys(LISTS[tab].filters)].some((name) => params[name])) return empty(...LISTS[tab].none);
  return empty("search", "Nothing fits", null, h("a.button", { href: link("memory", { tab }) }, "Clear the filters"));
}
