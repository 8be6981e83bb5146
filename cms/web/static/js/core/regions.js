// Parts of a view that are filled from the server.

import { h, keepingFocus, put } from "./dom.js";
import { button, empty } from "./parts.js";

const MAX_LIMIT = 500; // of one request

/**
 * Gives a function that fills `element` with what `render(signal)` gives. The latest call wins,
 * the old content stays until the new is there, and a failure is shown in its place.
 */
export function region(element, viewSignal, render) {
  let running;
  return async function refresh() {
    running?.abort();
    running = new AbortController();
    const signal = AbortSignal.any([viewSignal, running.signal]);
    element.setAttribute("aria-busy", "true");
    let content;
    try {
      content = await render(signal);
    } catch (error) {
      if (!signal.aborted && !("status" in error)) reportError(error); // a bug, not a refusal
      content = empty("alert", "This could not be loaded", error.message, button("Try again", refresh));
    }
    if (signal.aborted) return;
    const isThere = element.childNodes.length === 1 && element.firstChild === content; // keeps selected text
    if (!isThere) keepingFocus(element, () => put(element, content));
    element.removeAttribute("aria-busy");
  };
}

/**
 * A list that grows by pages. `load({ limit, offset })` gives `{ items, next_offset }`.
 * `shown` is an object that the caller keeps, so that a refreshed list is as long as before.
 */
export async function pagedList(load, row, { whenEmpty, size = 50, shown = {} }) {
  const list = h("ul.list");
  const more = h(".more", button("Show more", () => add(size, true)));
  let offset = 0;
  async function add(limit, isAsked) {
    const page = await load({ limit, offset });
    const rows = page.items.map((item) => h("li", row(item, page)));
    list.append(...rows);
    offset = page.next_offset;
    more.hidden = offset === null;
    shown.count = list.children.length;
    if (isAsked) rows[0]?.querySelector("a, button")?.focus({ preventScroll: true });
    return page;
  }
  const first = await add(Math.min(Math.max(shown.count ?? 0, size), MAX_LIMIT));
  return first.items.length ? [list, more] : whenEmpty(first);
}
