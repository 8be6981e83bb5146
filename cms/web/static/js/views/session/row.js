// What all entries of the timeline share: their frame, their folds, and texts that came cut.

import { changed } from "../../core/address.js";
import { get } from "../../core/api.js";
import { toast } from "../../core/dialogs.js";
import { h, put } from "../../core/dom.js";
import { icon } from "../../core/icons.js";
import { button } from "../../core/parts.js";
import { highlight } from "../../core/text.js";

/** `j` and `k` step from one to the next, and Enter opens its fold. */
export function row(entry, { picture, look }, ...content) {
  const moment = new Date(entry.time);
  const clock = h("time", { datetime: entry.time }, moment.toTimeString().slice(0, 5));
  const title = `${moment.toLocaleString()}. Opens this entry among all the others.`;
  const onkeydown = ({ key, target, currentTarget }) =>
    key === "Enter" && target === currentTarget && target.querySelector("summary, .whole")?.click();
  return h(
    "li.entry",
    { class: look, tabindex: -1, onkeydown },
    h("a.when", { href: changed({ at: entry.id, only: "" }), title }, clock),
    h("span.symbol", icon(picture)),
    h(".body", content),
  );
}

/** Its content is made when it is first opened. What the person chose for it outweighs `isOpen`. */
export function fold(key, reading, label, content, isOpen = false) {
  const element = h("details", h("summary", { "data-key": `fold-${key}` }, icon("chevron"), label));
  const fill = () => element.open && element.children.length === 1 && element.append(content());
  element.open = reading.folds.get(key) ?? isOpen;
  element.firstChild.onclick = () => reading.folds.set(key, !element.open);
  element.ontoggle = fill;
  fill();
  return element;
}

/**
 * An entry's `text` or `output`, drawn by `draw`, with the query's words marked. The rest of one
 * that came cut is fetched when the person asks, or at once if it `isWanted`.
 */
export function stored(entry, field, reading, draw, isWanted = false) {
  const element = h(".stored");
  const key = `${field}-${entry.id}`;
  const show = (text, ...more) => put(element, highlight(draw(text), reading.words), more);
  if (entry.id === reading.hit && !entry.cut.includes(field)) reading.wholes.set(key, entry[field]);
  if (!entry.cut.includes(field)) return show(entry[field]);
  if (reading.wholes.get(key)?.startsWith(entry[field])) return show(reading.wholes.get(key));

  async function showAll() {
    reading.wholes.set(key, await wholeOf(entry, field));
    const hadFocus = element.contains(document.activeElement);
    show(reading.wholes.get(key));
    if (hadFocus) element.closest(".entry").focus({ preventScroll: true });
  }
  if (isWanted) showAll().catch((error) => toast(error.message, "bad"));
  return show(`${entry[field]}…`, button("Show all", showAll, { look: "whole", key }));
}

export async function wholeOf(entry, field) {
  return entry.cut.includes(field) ? (await get("/show", { id: entry.id, limit: 0 }))[field] : entry[field];
}
