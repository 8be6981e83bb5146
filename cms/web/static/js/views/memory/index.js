// The review queue, instincts, memories and tasks: a list, and beside it the chosen one in full.

import { changed, go, here, link } from "../../core/address.js";
import { get } from "../../core/api.js";
import { h, keepingFocus, put } from "../../core/dom.js";
import { isFocusFree } from "../../core/focus.js";
import { heading, tabs } from "../../core/parts.js";
import { pagedList, region } from "../../core/regions.js";
import { detail, keyedButton, loadItem } from "./detail.js";
import { newMemory } from "./form.js";
import { LISTS, filters, parametersOf, tabOf, whenEmpty } from "./lists.js";
import { startTask } from "./tasks.js";
import { isWaiting } from "./words.js";

export const KEYS = {
  p: "Promote, confirm or restore",
  r: "Reject",
  e: "Edit",
  s: "Supersede",
  f: "Forget",
  n: "New memory, or start a task",
  a: "Add a step to a task",
  "w b u d": "Park, block, resume or finish a task",
};

const narrow = matchMedia("(max-width: 1000px)"); // as in style.css, where the detail then covers the list

export default function memory(page) {
  const top = h(".stack");
  const controls = h(".row.filters");
  const list = h(".entries", { onfocusin: followFocus });
  const pane = h("article.card.detail", { tabindex: -1, "aria-label": "Details" });
  const listing = h("section.card.listing", { "aria-label": "List" }, controls, list);
  const element = h(".filling.memory", top, h(".panes", listing, pane));
  let tab; // an address with only an id opens the list that holds it
  let listed; // the tab and filters of the list
  let length = {};
  let waiting = 0;
  let chosen; // the address's id; without one, an entry that stays chosen while it is listed
  let wasListed; // whether the list held it when it last changed
  let shown; // the id that the detail was loaded by
  let isActing = false;
  let whole; // the id whose long lists are not cut short

  const entries = () => [...list.querySelectorAll("a.entry")];
  const entryOf = (id) => entries().find((entry) => entry.dataset.key === id);
  const open = (id) => go(changed({ tab, id }), { replace: true });

  const loadList = region(list, page.signal, (signal) => {
    const parameters = { project: page.project, ...parametersOf(tab, page.params) };
    const load = (part) => get(`/${tab}`, { ...parameters, ...part }, signal);
    const row = (item) => LISTS[tab].entry(item, { href: changed({ tab, id: item.id }), withProject: !page.project });
    return pagedList(load, row, { whenEmpty: () => whenEmpty(tab, page.params), shown: length });
  });
  new MutationObserver(() => choose()).observe(list, { childList: true, subtree: true });

  const loadDetail = region(pane, page.signal, async (signal) => {
    const id = chosen;
    const item = id && (await loadItem(id, whole === id, signal));
    signal.throwIfAborted();
    if (!tab) showList(tabOf(item));
    shown = id;
    function showAll() {
      whole = id;
      return loadDetail();
    }
    return id && detail(item, { tab, carryOut: (action) => carryOut(action, item), showAll });
  });

  async function countWaiting() {
    const answer = await get("/review", { project: page.project, limit: 1 }, page.signal).catch(() => null);
    if (!answer || answer.total === waiting) return; // the list tells of a failure
    waiting = answer.total;
    drawTop();
  }

  function drawTop() {
    const each = ([name, { label }]) =>
      ({ label, href: link("memory", { tab: name }), current: name === tab, count: name === "review" && waiting });
    const add = keyedButton({ words: tab === "tasks" ? "Start a task" : "New memory", key: "n" }, create, "plus");
    keepingFocus(top, () => put(top, heading("Memory", null, add), tabs("Memory", Object.entries(LISTS).map(each))));
  }

  function showList(name) {
    if (name !== tab) {
      tab = name;
      put(controls, filters(tab, page.params, page.signal));
      drawTop();
    }
    for (const control of controls.children) {
      if (control !== document.activeElement) control.value = page.params[control.name] ?? "";
    }
    const wanted = JSON.stringify([tab, parametersOf(tab, page.params)]);
    if (wanted !== listed) {
      [listed, length] = [wanted, {}];
      list.scrollTop = 0;
      loadList();
    }
    choose();
  }

  /** Mark the chosen entry, and load its detail. It is the one stop in the list for the Tab key. */
  function choose(wanted = chosen) {
    const before = chosen;
    const all = entries();
    chosen = page.params.id ?? (entryOf(wanted) ?? all[0])?.dataset.key;
    const current = entryOf(chosen);
    for (const entry of all) {
      entry.ariaCurrent = entry === current ? "true" : null;
      entry.tabIndex = entry === (current ?? all[0]) ? 0 : -1;
    }
    const wasOpen = element.classList.contains("is-open");
    const isOpen = element.classList.toggle("is-open", Boolean(page.params.id));
    pane.hidden = !chosen;
    if (chosen !== before) loadDetail().then(() => (pane.scrollTop = 0));
    // The focus goes with the choice, unless a control has it.
    const { activeElement } = document;
    const isFree = isFocusFree() || activeElement.matches(".detail, .entry");
    const isNews = chosen !== before || isOpen !== wasOpen || Boolean(current) !== Boolean(wasListed);
    if (isFree && isNews) focusOn(chosen, activeElement.matches(".entry:focus-visible"));
    wasListed = Boolean(current);
  }

  function focusOn(id, focusVisible) {
    (narrow.matches && page.params.id ? pane : (entryOf(id) ?? pane)).focus({ focusVisible });
  }

  /** The detail follows the keys through the list, so that a key acts on what has the focus. */
  function followFocus({ target }) {
    const id = target.matches("a.entry:focus-visible") && target.dataset.key;
    if (id && id !== chosen) moveTo(id);
  }

  /** Where the detail would cover the list, a person who is in the list stays there. */
  function moveTo(id) {
    if (narrow.matches && !page.params.id && entryOf(id)) choose(id);
    else open(id);
  }

  async function carryOut(action, item) {
    if (isActing) return;
    const ids = entries().map((entry) => entry.dataset.key);
    const place = ids.indexOf(item.id);
    const address = location.hash;
    isActing = true;
    const result = await action.run().finally(() => (isActing = false));
    if (location.hash !== address) return; // the person has moved on meanwhile
    if (!result) return isFocusFree() && focusOn(chosen);
    const isGone = !result.id;
    const isSettled = tab === "review" && place >= 0 && (result.id !== item.id || !isWaiting(result));
    const neighbour = place < 0 ? null : (ids[place + 1] ?? ids[place - 1]);
    const next = isGone || isSettled ? neighbour : (result.resumed ?? result).id;
    moveTo(next);
    focusOn(next);
  }

  async function create() {
    const made = await (tab === "tasks" ? startTask : newMemory)(page.project);
    const project = page.project && (made?.project ?? page.project);
    if (made) go(link("memory", { project, tab: tab === "tasks" ? tab : "memories", id: made.id }));
  }

  /** A key presses the button that names it, unless the detail is still that of another entry. */
  function press(event) {
    const { key, target, ctrlKey, metaKey, altKey, repeat } = event;
    if (ctrlKey || metaKey || altKey || repeat || target.matches("input, textarea, select")) return;
    if (document.querySelector("dialog") || !/^[a-z]$/.test(key)) return;
    const found = element.querySelector(`[aria-keyshortcuts="${key}"]`);
    const isOffered = found && (found.checkVisibility() || target === entryOf(chosen));
    if (!isOffered || (pane.contains(found) && shown !== (here().params.id ?? chosen))) return;
    event.preventDefault();
    found.click();
  }

  function follow() {
    const { tab: named, id } = page.params;
    const before = { chosen, listed };
    if (Object.hasOwn(LISTS, named ?? "")) showList(named);
    else if (!id) showList("review");
    else choose();
    if (chosen && chosen === before.chosen && listed !== before.listed) loadDetail(); // its links name the list
  }

  addEventListener("keydown", press, { signal: page.signal });
  page.onParams(follow);
  page.onChange(["memory", "history", "code"], () => Promise.all([tab && loadList(), loadDetail(), countWaiting()]));
  drawTop();
  follow();
  countWaiting();
  return element;
}
