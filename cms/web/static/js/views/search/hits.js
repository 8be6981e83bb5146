// One hit of a search.

import { addressOf, link } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { count, number, spaced } from "../../core/format.js";
import { icon } from "../../core/icons.js";
import { badge, copyButton, time } from "../../core/parts.js";
import { projectName } from "../../core/projects.js";
import { marked } from "../../core/text.js";

// By type, or by an observation's kind: its name, icon and tone.
const LOOKS = {
  command: ["Command", "terminal"],
  session: ["Session", "clock"],
  instinct: ["Instinct", "memory", "accent"],
  memory: ["Memory", "note", "accent"],
  document: ["Document", "file", "accent"],
  prompt: ["Prompt", "person", "info"],
  answer: ["Your answer", "person", "info"],
  denial: ["Your refusal", "person", "info"],
};

export function hitEntry(hit, { q, project }) {
  const isCommand = hit.type === "command";
  const kind = hit.type === "observation" ? hit.kind : hit.type;
  const [name, picture, tone] = LOOKS[kind] ?? [spaced(kind), "agent", "violet"];
  const entry = h(
    "a.entry",
    { href: opens(hit, q), "data-key": hit.id },
    h("span.symbol", { class: tone }, icon(picture)),
    h("p.words", { class: isCommand && "mono" }, isCommand ? marked(hit.snippet) : plain(hit.snippet)),
    hit.context_snippet.length > 0 && h("p.words.muted.small", plain(hit.context_snippet)),
    h(".facts", h("span.kind", name), facts(hit), !project && h("span", place(hit)), time(hit.time)),
  );
  return h(".hit", { class: isCommand && "copies" }, entry, isCommand && copyButton(hit.text, "Copy the command"));
}

function opens(hit, q) {
  if (!hit.session) return addressOf(hit);
  return link("session", { id: hit.session, at: hit.type === "session" ? hit.passage : hit.id, q });
}

/** A snippet may begin or end within Markdown, so its loudest signs are just left out. */
function plain(segments) {
  return marked(segments.map(([text, isMatch]) => [text.replace(/\*\*(?!\/)|`|(?<=^|\s)#{2,6}\s/g, ""), isMatch]));
}

function place({ project }) {
  return project ? projectName(project) : "every project";
}

function facts(hit) {
  const runs = hit.type === "command" && hit.count > 1 && `${number(hit.passes)} of ${count(hit.count, "run")} passed`;
  const words = {
    command: runs,
    instinct: `seen in ${count(hit.count, "session")}`,
    memory: hit.kind && spaced(hit.kind),
    document: hit.source,
  };
  return [
    hit.outcome !== "unknown" && badge(hit.outcome),
    badge(hit.status),
    hit.verdict !== "uncheckable" && badge(hit.verdict),
    [words[hit.type], hit.reason, hit.by_meaning && "close in meaning"].map((each) => each && h("span", each)),
  ];
}
