// Tool calls: commands and edits in full, and the rest as quiet steps.

import { link } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { markdown } from "../../core/markdown.js";
import { badge, copyButton } from "../../core/parts.js";
import { highlight } from "../../core/text.js";
import { fold, row, stored, wholeOf } from "./row.js";

const BY_THE_USER = "!"; // the tool of a command that the person typed into the client
const SHORT_DIFF_LINES = 8;
const QUIET = {
  read: ["read", "reads"],
  search: ["search", "searches"],
  delegate: ["subagent started", "subagents started"],
  other: ["other step", "other steps"],
  thinking: ["thought", "thoughts"],
};
// Where the client's word says more than the outcome.
const STATUSES = {
  denied: ["refused", "warn"],
  timeout: ["timed out", "bad"],
  interrupted: ["interrupted", "warn"],
  cancelled: ["cancelled"],
  background: ["in the background"],
  pending: ["no result"],
};

export const isQuiet = ({ kind, tool }) => kind in QUIET && tool !== BY_THE_USER;

export function command(entry, reading) {
  if (entry.tool === BY_THE_USER) {
    const typed = highlight(h("pre.line", entry.detail), reading.words);
    return row(entry, { picture: "person", look: "call info" }, h(".head", h("span.grow.muted", "You ran")), typed);
  }
  const hasFailed = entry.outcome === "failed";
  const isOpen = hasFailed || entry.id === reading.hit;
  // An output that is open from the start stays short until the person asks for more.
  const output = () => stored(entry, "output", reading, (text) => h("pre", text), !isOpen);
  return row(
    entry,
    { picture: "terminal", look: `call ${hasFailed ? "bad" : ""}` },
    h(
      ".head",
      h(".grow", stored(entry, "text", reading, (text) => h("pre.line", text))),
      outcome(entry),
      copyButton(entry.cut.includes("text") ? () => wholeOf(entry, "text") : entry.text, "Copy the command"),
    ),
    entry.output
      ? fold(entry.id, reading, described(entry, reading) || "Output", output, isOpen)
      : entry.detail && h("p.muted.small", described(entry, reading)),
  );
}

function described({ detail }, { words }) {
  return detail && highlight(h("span.clipped", detail), words);
}

function outcome({ status, outcome: word, exit_code: code }) {
  if (status in STATUSES) return badge(...STATUSES[status]);
  if (word === "failed" && code) return badge(`failed, exit ${code}`, "bad");
  return word !== "unknown" && badge(word);
}

export function edit(entry, reading) {
  const lines = entry.detail ? entry.detail.split("\n") : [];
  const signed = (line) => h("span", { class: line[0] === "+" ? "good" : "bad" }, line);
  const diff = () => highlight(h("pre.diff", lines.map(signed)), reading.words);
  const isShort = lines.length <= SHORT_DIFF_LINES;
  return row(
    entry,
    { picture: "edit", look: `call ${entry.outcome === "failed" ? "bad" : ""}` },
    h(".head", h("span.grow", file(entry, reading)), entry.outcome !== "passed" && outcome(entry)),
    lines.length > 0 && (isShort ? diff() : fold(entry.id, reading, "The change", diff, entry.id === reading.hit)),
    entry.output && stored(entry, "output", reading, (text) => h("p.prose.muted.small", text)),
  );
}

function file({ path, project, text }, { words }) {
  const href = path && project && link("code", { project, path });
  return highlight(href ? h("a.mono", { href }, path) : h("span.mono", text), words);
}

/** Reads, searches, thoughts and the like, in one fold. */
export function quietRun(entries, reading) {
  const [first] = entries;
  const look = { picture: first.kind === "thinking" ? "agent" : "search", look: "quiet" };
  if (entries.length === 1 && first.tool) return row(first, look, step(first, reading));
  const sums = Object.entries(QUIET).flatMap(([kind, names]) => {
    const { length } = entries.filter((entry) => entry.kind === kind);
    return length ? [count(length, ...names)] : [];
  });
  const failures = entries.filter((entry) => entry.outcome === "failed").length;
  const label = [sums.join(", "), failures > 0 && badge(`${failures} failed`, "bad")];
  const steps = () => h(".steps", entries.map((entry) => step(entry, reading)));
  return row(first, look, fold(first.id, reading, label, steps, entries.some(({ id }) => id === reading.hit)));
}

function step(entry, reading) {
  const marks = { "aria-current": entry.id === reading.hit && "true" };
  if (!entry.tool) return h(".step.thought", marks, stored(entry, "text", reading, markdown));
  return h(
    ".step",
    marks,
    h("span.tool", entry.tool.replace(/^mcp__/, "").replace("__", ": ")),
    entry.detail && highlight(h("span", entry.detail), reading.words),
    entry.text && file(entry, reading),
    entry.outcome !== "passed" && outcome(entry),
    entry.output && stored(entry, "output", reading, (text) => h("p.prose", text)),
  );
}
