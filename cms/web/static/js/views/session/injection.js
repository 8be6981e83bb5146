// What cms told the agent, and what came of each line.

import { addressOf, link } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { badge } from "../../core/parts.js";
import { prose } from "../../core/text.js";
import { row } from "./row.js";

const MOMENTS = {
  SessionStart: "as the session began",
  UserPromptSubmit: "with the prompt",
  PreToolUse: "to stop a call",
  PostToolUse: "after a call",
  PostToolUseFailure: "after the failure",
  SubagentStart: "as a subagent began",
};
// Their words, their tone, and what they mean.
const RESULTS = {
  passed: ["used, and it passed", "good", "The agent ran the command that this line names."],
  failed: ["used, but it failed", "bad", "The agent ran the command that this line names."],
  used: ["used", "good", "The agent ran the command, or opened a file, that this line names."],
  ignored: ["not used", "", "The agent neither ran nor opened what this line names."],
  pending: ["not used yet", "", "The session has done nothing since."],
  unmeasured: ["advice", "", "It names nothing to run or open, so its use cannot be seen."],
};
const SOURCES = { command: "An earlier command", call: "Files of earlier work", observation: "From earlier work" };
const OPENS = { command: "session", call: "session", observation: "session" };

export function injection(entry, { project }) {
  const title = h("h3", ["cms told the agent", MOMENTS[entry.event]].filter(Boolean).join(", "));
  const lines = entry.lines.map((each) => line(each, project));
  return row(entry, { picture: "memory", look: "injected accent" }, title, h("ul.list", lines));
}

function line({ type, id, subject, text, files, result, changed_since: hasChanged }, project) {
  const lead = subject || SOURCES[type];
  const words = [lead && h("span.muted", lead, text && type !== "call" && ": "), type !== "call" && worded(type, text)];
  const href = id && (type === "session" && !text ? null : addressOf({ type, id }));
  const gone = !id && !subject && h("span.muted", "Something that is no longer in the memory");
  const file = (path) => h("a.mono", { href: link("code", { project, path }) }, path);
  const [name, tone, meaning] = RESULTS[result] ?? [];
  return h(
    "li",
    h(
      ".grow",
      gone || (href ? h("a", { href }, words, h("span.source", `${OPENS[type] ?? type} ›`)) : words),
      files.length > 0 && h(".facts", files.map(file)),
    ),
    hasChanged && badge("edited since", "warn"),
    name && Object.assign(badge(name, tone), { title: meaning }),
  );
}

function worded(type, text) {
  return type === "command" ? h("code", text) : prose(text);
}
