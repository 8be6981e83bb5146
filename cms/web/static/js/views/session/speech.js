// What the person and the agent said, and the events between.

import { h } from "../../core/dom.js";
import { spaced } from "../../core/format.js";
import { markdown } from "../../core/markdown.js";
import { prose } from "../../core/text.js";
import { row, stored } from "./row.js";

const typed = (text) => h("p.prose", prose(text));
const YOURS = { picture: "person", look: "said yours info", draw: typed };
const AGENTS = { picture: "agent", look: "said violet", draw: markdown };
const KINDS = {
  prompt: YOURS,
  answer: { ...YOURS, label: "You answered" },
  denial: { ...YOURS, look: "said yours warn", label: "You refused, and said" },
  reply: AGENTS,
  recap: { ...AGENTS, label: "Recap" },
  plan: { ...AGENTS, look: "said plan violet", label: "Plan" },
  pull_request: { ...AGENTS, label: "Pull request", draw: typed },
};
const EVENTS = { compaction: "The conversation was compacted", interruption: "You interrupted the agent" };

export const isEvent = ({ kind }) => kind in EVENTS;

export function event({ kind }) {
  return h("li.divider.warn", EVENTS[kind]);
}

export function speech(entry, reading) {
  const kind = KINDS[entry.kind] ?? { ...AGENTS, label: spaced(entry.kind) };
  const speaker = h("span.unseen", kind.picture === "person" ? "You said" : "The agent said");
  return row(entry, kind, kind.label ? h("h3", kind.label) : speaker, stored(entry, "text", reading, kind.draw));
}
