// The centre's relations as lists of links: the way through the graph for a keyboard or a screen reader.

import { h } from "../../core/dom.js";
import { capital, count, number, spaced } from "../../core/format.js";
import { icon } from "../../core/icons.js";
import { badge, button, empty, time } from "../../core/parts.js";
import { prose } from "../../core/text.js";
import { gistOf } from "./gists.js";
import { grouped } from "./groups.js";
import { centredOn, isCluster, isCode, lookOf, nameOf, ownView, shortName } from "./nodes.js";

const FIRST_ROWS = 6;
const MORE_ROWS = 20;
const MAX_ROWS = 500;

/** `lengths` maps a relation to how many of its rows were asked for. `onMore` is called when that grows. */
export function relations(picture, { hasTree, hidden, lengths, onMore }) {
  const { centre } = picture;
  const groups = (centre ? picture.groups : clustersOf(picture)).filter((group) => group.total);
  const first = !centre ? Infinity : groups.length === 1 ? MORE_ROWS : FIRST_ROWS;
  const section = ({ label, total, items }) => {
    const shown = items.slice(0, lengths.get(label) ?? first);
    const more = () => onMore(lengths.set(label, Math.min(shown.length + MORE_ROWS, MAX_ROWS)));
    const hasMore = shown.length < Math.min(total, MAX_ROWS);
    return h(
      "section",
      h("h3", label, centre && h("span", number(total))),
      h("ul", shown.map((node) => h("li", entry(node, label, label === "holds" && centre.path)))),
      hasMore && button("Show more", more, { look: "quiet", key: `more ${label}` }),
    );
  };
  const alone = centre && !groups.length && h("p.muted.alone", "Nothing is linked to it yet.");
  const cut = picture.imports_cut && h("p.muted.small.alone", "There are too many files here to follow every import.");
  return [centre ? about(centre, hasTree) : introduction(picture, hidden), groups.map(section), alone, cut];
}

export function matches(items, typed) {
  if (!items.length) return empty("search", "Nothing found", `Nothing in this project is called “${typed}”.`);
  return h("section", h("h3", "Found"), h("ul", items.map((node) => h("li", entry(node, "found")))));
}

function introduction({ nodes }, hidden) {
  const isOnlyCode = !hidden.length && !nodes.some((node) => lookOf(node).isLeft);
  const outlook = "So far this is the code alone: folders and their imports. Sessions and memories will join it.";
  const words = "Choose a cluster to open it. The wider a line, the more links it stands for.";
  return h("header.stack", { tabindex: -1 }, isOnlyCode && h("p.small", outlook), h("p.muted.small", words));
}

function clustersOf(picture) {
  const groups = grouped(picture);
  const lone = groups.filter((group) => group.isLone).flatMap((group) => group.members);
  const captioned = groups.filter((group) => !group.isLone).map(({ caption, members }) => [caption, members]);
  return [...captioned, ["More", lone]].map(([label, items]) => ({ label, items, total: items.length }));
}

function about(node, hasTree) {
  const look = lookOf(node);
  const [words, href] = ownView(node, hasTree) || [];
  const size = isCluster(node) && (node.type === "folder" ? count(node.size, "file") : `${number(node.size)} in all`);
  const isKind = isCluster(node) && node.type !== "folder";
  const sort = !isKind ? capital(node.type) : node.kind ? look.plural : "Cluster";
  const folder = ["file", "folder"].includes(node.type) && node.path.split("/").slice(0, -1).join("/");
  return h(
    "header.stack",
    { tabindex: -1 },
    h(".row.toned.small", { class: look.tone }, icon(look.icon), h("strong", sort), marks(node)),
    h("h2", titleOf(node, shortName(node, folder))),
    h(".facts", folder && h("span", `in ${folder}/`), size && h("span", size), facts(node)),
    href && h("div", h("a.button", { href, "data-key": "open" }, words)),
  );
}

function entry(node, label, folder) {
  const look = lookOf(node);
  const details = isCluster(node) ? [] : [...facts(node), ...marks(node)].filter(Boolean);
  const gist = gistOf(node);
  return h(
    "a.entry",
    { href: centredOn(node), "data-key": `${label} ${node.id}`, "data-node": node.id },
    h("span.toned", { class: look.tone, role: "img", "aria-label": node.type }, icon(look.icon)),
    h(
      ".grow",
      h(".name", gist ? prose(gist.point) : titleOf(node, shortName(node, folder))),
      gist && h(".name.muted.small", prose(gist.setting)),
      details.length > 0 && h(".facts", details),
    ),
    node.size > 0 && h("span.muted.small", number(node.size)),
  );
}

function titleOf(node, name) {
  if (isCluster(node) || isCode(node)) return name;
  return lookOf(node).isLeft ? prose(nameOf(node)) : h("span.mono", nameOf(node));
}

function facts(node) {
  const place = node.type === "symbol" && node.path && `${node.path}${node.line ? `:${node.line}` : ""}`;
  const words = [!isCluster(node) && node.kind && spaced(node.kind), place];
  return [...words.map((each) => each && h("span", each)), time(node.time)];
}

function marks({ status, verdict, exists }) {
  const words = [status !== "active" && status, verdict === "moved" && verdict, exists === false && "deleted"];
  return words.filter(Boolean).map((word) => badge(word));
}
