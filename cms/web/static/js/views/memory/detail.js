// One memory, instinct, task or document in full.

import { addressOf, changed, link } from "../../core/address.js";
import { get } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { capital, count, percent } from "../../core/format.js";
import { icon } from "../../core/icons.js";
import { badge, button, copyButton, empty, meter, time } from "../../core/parts.js";
import { projectName } from "../../core/projects.js";
import { prose } from "../../core/text.js";
import { actionsFor } from "./actions.js";
import { documentDetail } from "./document.js";
import { statusBadge, wording } from "./entry.js";
import { belongings, citations, claims, codeLink, outside, relations, revisions, votes } from "./sections.js";
import { plan, stateBadge, taskActions } from "./tasks.js";
import { SALIENCE, effect, isDone, isInstinct, kindOf, standing, why } from "./words.js";

const FIRST_SHOWN = { instinct: 10, document: 40 }; // votes and passages, as the server gives them unasked
const MOST_SHOWN = 500;
const HEADLINE_CHARS = 240;
const WIDE = ["On", "Points to", "Tags", "Branch"];

/** Gives null for an id that nothing has. With `whole`, long lists are not cut short. */
export async function loadItem(id, whole, signal) {
  try {
    const limit = whole ? MOST_SHOWN : undefined;
    const [item, ties] = await Promise.all([get("/show", { id, limit }, signal), get("/related", { id }, signal)]);
    return { ...item, related: ties.related, cited: ties.evidence };
  } catch (error) {
    if (error.status === 404) return null;
    throw error;
  }
}

/** `carryOut(action)` runs what a button offers, and `showAll` loads the item whole. */
export function detail(item, { tab, carryOut, showAll }) {
  const back = h("a.back.row", { href: changed({ tab, id: null }) }, icon("back"), "Back to the list");
  if (!item) return [back, empty("search", "This is not here", "It was forgotten, or the address is wrong.")];
  if (!["memory", "instinct", "document"].includes(item.type)) {
    const open = h("a.button", { href: addressOf(item) }, "Open the session");
    return [back, empty("terminal", "This is part of a session", null, open)];
  }
  const keyed = (action) => keyedButton(action, () => carryOut(action));
  const bar = (label, all) => all.length > 0 && h(".row", { role: "group", "aria-label": label }, all.map(keyed));
  const listed = item.contents ?? item.evidence;
  const isCut = listed?.length === FIRST_SHOWN[item.type] && (item.chunks ?? item.sessions) > listed?.length;
  const more = isCut && h(".row", button("Show all", showAll, { key: "all" }));
  const actions = bar("Actions", actionsFor(item));
  if (item.type === "document") return [back, documentDetail(item, tools(item), actions, more)];
  return [
    back,
    h("header.stack", h(".row", head(item), tools(item)), text(item), explanation(item)),
    item.task ? [bar("The task", taskActions(item)), plan(item.task)] : actions,
    relations(item.related),
    facts(item),
    claims(item),
    isInstinct(item) ? votes(item, more) : [citations(item.cited), belongings(item)],
    item.task && actions,
    !isInstinct(item) && revisions(item),
  ];
}

/** It shows its key, and is found by it. */
export function keyedButton({ words, key, look }, act, picture = undefined) {
  const element = button(words, act, { look, icon: picture, key: `action-${key}` });
  element.setAttribute("aria-keyshortcuts", key);
  element.append(h("kbd", { "aria-hidden": "true" }, key));
  return element;
}

function head(item) {
  const isOnStack = item.task && item.status === "active";
  const kind = h("span.grow.muted.small", isInstinct(item) && "Instinct · ", kindOf(item));
  const confirmed = item.decision === "confirmed" && item.status === "active" && badge("confirmed", "accent");
  return [isOnStack ? stateBadge(item.task) : statusBadge(item), confirmed, kind];
}

function tools({ id, document, project }) {
  const href = link("graph", { around: document ?? id, ...(project && { project }) });
  const label = "Show in the graph";
  const graph = h("a.button.quiet", { href, title: label, "aria-label": label, "data-key": "graph" }, icon("graph"));
  return [graph, copyButton(id, "Copy its id")];
}

/** A short text, or the first line of a long one, is its heading. */
function text(item) {
  const [first, ...rest] = item.text.split("\n");
  if (first.length > HEADLINE_CHARS) return h("p.prose", wording(item));
  return [h("h2.prose", wording(item, first)), rest.length > 0 && h("p.prose", wording(item, rest.join("\n").trim()))];
}

function explanation(item) {
  if (item.status === "active") return null;
  const words = [why(item), effect(item)].filter(Boolean).join(" ");
  return words && h("p.notice", { class: isDone(item) ? "good" : standing(item)[1] || "info" }, prose(words));
}

function facts(item) {
  const { confidence, offered, applied, attached, project } = item;
  const inProject = project && !/^([a-z]:)?[/\\]/i.test(attached);
  const stater = item.author?.replace(/^an /, "An ") || { user: "A person", agent: "An agent" }[item.stated_by];
  const found = {
    Confidence: !item.task && [meter(confidence, "Confidence"), ` ${percent(confidence)}`],
    Offered: offered ? count(offered, "time") : "Not yet",
    Used: offered > 0 && count(applied, "time"),
    Project: project ? h("span", { title: project }, projectName(project)) : "Every project",
    "Held in": isInstinct(item) && count(item.sessions, "session"),
    "Last seen": isInstinct(item) && time(item.time),
    "Stated by": stater && [stater, item.stated_by === "agent" && !/\bagent\b/i.test(stater) && " (agent)"],
    Stated: time(item.created),
    On: item.path && codeLink(item),
    "Points to": attached && (outside(attached) ?? (inProject ? codeLink({ project, path: attached }) : attached)),
    Salience: item.salience !== 3 && SALIENCE[item.salience],
    Severity: item.severity && capital(item.severity),
    Branch: item.branch,
    "For subagents": item.role,
    Tags: item.tags?.join(", "),
    Source: item.source && sourceOf(item.source),
    Expires: time(item.expires),
  };
  const fact = ([name, value]) =>
    value && h("div", { class: WIDE.includes(name) && "wide" }, h("dt.muted.small", name), h("dd", value));
  return h("dl.about", Object.entries(found).map(fact));
}

function sourceOf(source) {
  const [kind, name] = source.split(/:(.*)/s);
  return { plan: "An approved plan", file: name, shared: "Shared by the team", import: "An import" }[kind] ?? source;
}
