// A window onto a session's entries, which grows both ways as the person scrolls.

import { get } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { number } from "../../core/format.js";
import { button, empty } from "../../core/parts.js";
import { blocksOf } from "./blocks.js";
import { keepingPlace, reconcile } from "./redrawing.js";

const STEP = 120;
const MAX_SHOWN = 480; // beyond it, the far end of the window is let go
const NEAR_END_PX = 80;

/** `onAnswer(answer, wanted)` hears every answer. If `onFault(error)` gives true, the entries go. */
export function timeline(page, { onAnswer, onFault }) {
  const view = document.getElementById("view");
  const list = h("ol.session-timeline", { "aria-label": "Timeline" });
  const [earlier, later] = [button("Earlier", showEarlier), button("Later", showLater)];
  const nothing = empty("search", "Nothing of this kind", "Choose another tab to see the rest of the session.");
  const element = h(".stack", earlier, list, nothing, later);
  // What the person opened outlives a redrawing: the folds, and the whole of texts that came cut.
  const reading = { folds: new Map(), wholes: new Map() };
  let shown = null;
  let running = null;
  let isOutdated = false;

  const total = () => shown.counts[page.params.only ?? "all"];
  const isAtBottom = () => view.scrollTop > 0 && view.scrollHeight - view.scrollTop - view.clientHeight < NEAR_END_PX;
  const toBottom = () => view.scrollTo(0, view.scrollHeight);
  const watcher = new IntersectionObserver(onSight, { root: view, rootMargin: "300px" });
  page.signal.addEventListener("abort", () => watcher.disconnect());
  draw(null);

  /** The latest call wins. `place(redraw)` redraws, and settles where the view is scrolled to. */
  async function load(wanted, place) {
    running?.abort();
    const mine = (running = new AbortController());
    const signal = AbortSignal.any([page.signal, mine.signal]);
    const { id, only, q } = page.params;
    watcher.disconnect();
    try {
      const answer = await get("/session", { id: shown?.session.id ?? id, only, q, ...wanted }, signal);
      if (signal.aborted) return;
      if ("at" in wanted) reading.hit = answer.at;
      onAnswer(answer, wanted);
      place(() => draw(answer));
      [earlier, later].forEach((each) => watcher.observe(each));
    } catch (error) {
      if (signal.aborted) return;
      if (!("status" in error)) reportError(error); // a bug, not a refusal
      if (onFault(error) || !shown) draw(null);
    }
    running = null;
    element.removeAttribute("aria-busy");
    if (isOutdated) refresh();
  }

  function draw(answer) {
    shown = answer;
    Object.assign(reading, { words: answer?.words, project: answer?.session.project });
    reconcile(list, answer ? blocksOf(answer.items, reading) : []);
    earlier.hidden = !answer?.offset;
    later.hidden = !answer?.next_offset;
    nothing.hidden = !answer || answer.items.length > 0;
    if (!answer) return;
    earlier.textContent = `Show earlier (${number(answer.offset)})`;
    later.textContent = `Show later (${number(total() - answer.next_offset)})`;
  }

  /** A full window with both ends in sight, all folded, would swing between them for ever. */
  function onSight(seen) {
    const ends = seen.filter((each) => each.isIntersecting);
    if (!running && (ends.length === 1 || shown?.items.length < MAX_SHOWN)) ends.at(-1)?.target.click();
  }

  function stay(redraw) {
    keepingPlace(view, list, redraw);
  }

  function showEarlier() {
    const offset = Math.max(shown.offset - STEP, 0);
    load({ offset, limit: Math.min(shown.items.length + shown.offset - offset, MAX_SHOWN) }, stay);
  }

  function showLater() {
    load(longer(), stay);
  }

  function longer() {
    const limit = Math.min(shown.items.length + STEP, MAX_SHOWN);
    return { offset: shown.offset + shown.items.length + STEP - limit, limit };
  }

  function open() {
    shown = null;
    element.setAttribute("aria-busy", "true");
    return load({ at: page.params.at, limit: STEP }, (redraw) => {
      redraw();
      const hit = list.querySelector("[aria-current]");
      if (!hit) return view.scrollTo(0, 0);
      showHit(hit);
      if (!document.activeElement.closest(".tabs")) hit.closest(".entry").focus({ preventScroll: true });
    });
  }

  /** Whoever has scrolled to the end follows the session as it goes on. */
  function refresh() {
    isOutdated = Boolean(running);
    if (running) return;
    if (!shown) return open();
    const { offset, items, next_offset: hasLater } = shown;
    if (hasLater) return load({ offset, limit: items.length }, stay);
    return load(isAtBottom() ? longer() : { ...longer(), offset }, (redraw) => {
      const follows = isAtBottom();
      stay(redraw);
      if (follows) toBottom();
    });
  }

  const jump = (offset, scroll) =>
    load({ offset, limit: STEP }, (redraw) => {
      redraw();
      scroll();
    });
  const toStart = () => shown && jump(0, () => view.scrollTo(0, 0));
  const toEnd = () => shown && jump(Math.max(total() - STEP, 0), toBottom);
  return { element, open, refresh, toStart, toEnd };
}

/** Of a tall one, the first word that matched. */
function showHit(hit) {
  const isTall = hit.offsetHeight > innerHeight / 2;
  const word = isTall && hit.querySelector("mark");
  (word || hit).scrollIntoView({ block: isTall && !word ? "start" : "center" });
}
