// The rows of the tree: their place, their marks and their keys.

import { h } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { icon } from "../../core/icons.js";
import { folderOf } from "./places.js";

const RULES = { protect: ["lock", "Protected", "warn"], exclude: ["hidden", "Excluded", "bad"] };

export function placed(key, level) {
  const style = { paddingLeft: `${level * 12 - 8}px` };
  return { role: "treeitem", tabindex: -1, "aria-level": level, "data-key": key, style };
}

export function marks({ deleted, notes, rule, changed }) {
  const mark = (content, words, tone) =>
    h("span.mark", { role: "img", title: words, "aria-label": words, class: tone }, content);
  return [
    notes > 0 && mark(icon("note"), count(notes, "note"), "violet"),
    rule && mark(icon(RULES[rule][0]), ...RULES[rule].slice(1)),
    deleted && mark(icon("trash"), "Deleted"),
    changed && !deleted && mark(h("span.dot"), "Changed in the last day", "info"),
  ];
}

/** The arrow keys of a tree. Above its first row is the filter `box`. */
export function treeKeys(event, box, toggle) {
  const { target: row, currentTarget: list } = event;
  const { key: path } = row.dataset;
  const next = () => row.nextSibling?.focus();
  const previous = () => (row.previousSibling ?? box).focus();
  const parent = () => [...list.children].find((each) => each.dataset.key === folderOf(path));
  const act = {
    ArrowDown: next,
    j: next,
    ArrowUp: previous,
    k: previous,
    Home: () => list.firstChild.focus(),
    End: () => list.lastChild.focus(),
    ArrowRight: () => (row.ariaExpanded === "false" ? toggle(path, true) : row.ariaExpanded && next()),
    ArrowLeft: () => (row.ariaExpanded === "true" ? toggle(path, false) : parent()?.focus()),
    " ": () => row.click(),
  }[event.key];
  if (!act || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  act();
}
