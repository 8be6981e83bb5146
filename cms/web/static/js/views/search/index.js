// Search as you type. Without a query, the latest sessions.

import { changed, go } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { icon } from "../../core/icons.js";
import { region } from "../../core/regions.js";
import { filters } from "./filters.js";
import { results } from "./results.js";

const MAX_QUERY_CHARS = 4000;
const PAUSE_MS = 90;
// Signs alone are sought by reading everything, and are mostly the start of `--force` or `./run`.
const PAUSE_AFTER_SIGNS_MS = 700;

export const KEYS = { Enter: "Open the first hit, from the box", "Arrow down": "From the box into the hits" };

// Where the person last went into the list, so that Back returns there.
let left = null;

export default function search(page) {
  const box = h("input", {
    id: "query",
    type: "search",
    autofocus: true,
    autocomplete: "off",
    spellcheck: "false",
    maxlength: MAX_QUERY_CHARS,
    "aria-label": "Search",
    placeholder: "Search commands, conversations and memories",
    oninput,
    onkeydown,
  });
  const list = h(".stack.results", { onclick: noteWhereLeft });
  const status = h("p.unseen", { role: "status" });
  const bar = filters(page);
  const back = left?.address === location.hash ? left : null;
  left = null;
  let shown = { count: back?.count };
  let written = (box.value = page.params.q ?? ""); // the query that the address has
  let pause;
  let opensFirst = false;

  const fill = region(list, page.signal, (signal) => results(page.params, shown, signal));
  const isSettled = () => !list.hasAttribute("aria-busy") && box.value === (page.params.q ?? "");

  async function refresh() {
    await fill();
    const words = `${count(list.querySelectorAll(".entry").length, "result")} shown`;
    if (status.textContent !== words) status.textContent = words;
    if (opensFirst) openFirst();
  }

  function write() {
    clearTimeout(pause);
    written = box.value;
    go(changed({ q: written }), { replace: true });
  }

  function oninput() {
    opensFirst = false;
    clearTimeout(pause);
    pause = setTimeout(write, /^[^\p{L}\p{N}]+$/u.test(box.value) ? PAUSE_AFTER_SIGNS_MS : PAUSE_MS);
  }

  function onkeydown({ key, isComposing }) {
    if (key !== "Enter" || isComposing) return;
    opensFirst = true;
    if (box.value === written) openFirst();
    else write();
  }

  /** Only once the list is that of what was typed. */
  function openFirst() {
    if (!isSettled()) return;
    opensFirst = false;
    list.querySelector("a.entry")?.click();
  }

  function noteWhereLeft({ target }) {
    const key = target.closest("a.entry")?.dataset.key;
    const { scrollTop } = document.getElementById("view");
    if (key) left = { address: location.hash, count: shown.count, scrollTop, key: box.matches(":focus") ? null : key };
  }

  function returnTo({ key, scrollTop }) {
    document.getElementById("view").scrollTop = scrollTop;
    if (key) list.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  }

  page.onParams(() => {
    const { q = "" } = page.params;
    if (q !== written) written = box.value = q;
    shown = {};
    bar.draw();
    refresh();
  });
  page.onChange(["history", "memory"], refresh);
  page.signal.addEventListener("abort", () => clearTimeout(pause));
  refresh().then(() => back && !page.signal.aborted && box.value === written && returnTo(back));
  const form = h(".stack", { role: "search" }, h("label.box", icon("search"), box), bar.element);
  return h(".column.search-view", h("h1.unseen", "Search"), form, status, list);
}
