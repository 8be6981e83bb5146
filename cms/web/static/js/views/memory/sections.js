// The parts of a detail, below its text. Each is left out where it has nothing to say.

import { addressOf, changed, link } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { count, spaced } from "../../core/format.js";
import { icon } from "../../core/icons.js";
import { badge, time } from "../../core/parts.js";
import { prose } from "../../core/text.js";
import { statusBadge, wording } from "./entry.js";
import { clipped, kindOf } from "./words.js";

const RELATIONS = {
  replaced_by: ["Replaced by", "violet"],
  replaces: ["Replaces", "violet"],
  would_replace: ["Would replace", "warn"],
  challenged_by: ["Proposed instead", "warn"],
  opposed: ["Contradicts", "bad"],
  same: ["Repeats", "info"],
  similar: ["Resembles", "info"],
  cited_by: ["Cited by", "info"],
  belongs_to: ["Belongs to", "info"],
};
const PREDICATES = {
  "defined-at": ["is defined", " in"],
  "exported-from": ["is exported", " from"],
  "reexported-via": ["is re-exported", " by"],
  "env-read-at": ["is read", " in"],
  "flag-read-at": ["is read", " in"],
  "reverse-dependency-of": ["imports", ""],
  runnable: ["can be run", " in"],
};
const SIGNALS = {
  user_commit: "committed",
  test_pass: "tests passed",
  build_ok: "build passed",
  user_said: "you said it",
  agent_said: "agent said it",
  corrected: "you objected",
};
const ACTORS = { user: "a person", agent: "an agent" };

export function section(title, content) {
  return content && h("section.stack", h("h3", title), content);
}

/** `cells(item)` gives a row's label, its words and, if any, what ends it. */
export function rows(items, cells) {
  const row = ([label, words, end]) => h("li", h("span", label), h(".prose", words), h("span.muted.small", end));
  return items.length > 0 && h("ul.rows", items.map(cells).map(row));
}

/** A link to something of this view keeps the list beside it. */
export function opener(item, ...words) {
  const isHere = ["memory", "instinct", "document"].includes(item.type ?? "memory");
  return h("a", { href: isHere ? changed({ id: item.id }) : addressOf(item), "data-key": `open-${item.id}` }, words);
}

export function codeLink({ project, path, line }) {
  return h("a.mono", { href: link("code", { project, path, line }) }, line ? `${path}:${line}` : path);
}

export function claims({ claims: found, project }) {
  function cells(claim) {
    const [, path, line] = claim.place?.match(/^(.*?)(?::(\d+))?$/s) ?? [];
    const isFound = ["verified", "moved"].includes(claim.verdict) && path && path !== ".";
    const place = isFound && codeLink({ project, path, line });
    const isAsClaimed = path === claim.path;
    const remark = place && !isAsClaimed ? ["Found at ", place] : prose(claim.reason ?? "");
    return [badge(claim.verdict), [statement(claim, isAsClaimed && place), h(".muted.small", remark)]];
  }
  return section("Checked against the code", rows(found, cells));
}

function statement({ predicate, subject, path }, place) {
  const where = path && path !== "." && (place || h("code", path));
  const [verb, preposition] = PREDICATES[predicate] ?? ["exists"];
  return subject ? [h("code", subject), ` ${verb}`, where && [`${preposition} `, where]] : [where, ` ${verb}`];
}

export function relations(related) {
  function cells(other) {
    const status = other.status !== "active" && statusBadge(other);
    return [badge(...RELATIONS[other.relation]), opener(other, wording(other)), status];
  }
  return section("Related", rows(related, cells));
}

/** An instinct's: one vote for each session. `more` is shown below them. */
export function votes({ evidence }, more) {
  function cells({ signal, holds, session, run, session_title: title, time: when }) {
    const href = link("session", { id: session, at: run });
    const place = h("a.clipped", { href, title, "data-key": `vote-${session}` }, title || "Untitled session");
    return [badge(SIGNALS[signal] ?? spaced(signal), holds ? "good" : "bad"), place, time(when)];
  }
  return section("Evidence", evidence.length > 0 && [rows(evidence, cells), more]);
}

/** A memory's: records, addresses or words. */
export function citations(evidence) {
  function cells(cited) {
    if (!cited.id) return [badge("stated"), outside(cited.text) ?? prose(cited.text)];
    const place = opener(cited, wording(cited, cited.text || "Untitled session"));
    place.classList.add("clipped");
    return [badge(cited.session ? "session" : cited.type), place];
  }
  return section("Evidence", rows(evidence, cells));
}

/** A link, if the text is an http address. */
export function outside(text) {
  return /^https?:\/\/\S+$/i.test(text) ? h("a", { href: text, target: "_blank", rel: "noreferrer" }, text) : null;
}

export function belongings({ attachments, parts, log, project }) {
  const cells = (part) => [badge(kindOf(part).toLowerCase()), opener(part, wording(part, clipped(part.text, 200)))];
  const points = (list) => list.length > 0 && h("ul.points", list.map((each) => h("li.prose", each)));
  const attached = (each) => [icon("clip"), " ", opener(each, each.text)];
  return [
    section("Attachments", attachments.length > 0 && attachments.map((each) => h(".row", attached(each)))),
    section("Logged with it", rows(parts, cells)),
    log && section("Files", points(log.files.map((path) => codeLink({ project, path })))),
    log && section("Next", points(log.next.map(prose))),
  ];
}

export function revisions({ history, revision, created, stated_by: by, author }) {
  const first = { change: "stated", by, time: created, name: author };
  function cells({ change, by: who, name, was, time: when }) {
    const words = [`By ${name || (ACTORS[who] ?? who)}`, was && h(".muted", "It was: ", prose(clipped(was, 600)))];
    return [badge(change, ""), words, time(when)];
  }
  return section(count(revision, "revision"), revision > 1 && rows([first, ...history].reverse(), cells));
}
