// The tree of files. A folder is loaded when it is opened; a filter lists the files that match.

import { get } from "../../core/api.js";
import { h, keepingFocus, put } from "../../core/dom.js";
import { count, lastName, number } from "../../core/format.js";
import { icon } from "../../core/icons.js";
import { notice } from "../../core/parts.js";
import { ROOT, at, folderOf, lineage, selected } from "./places.js";
import { marks, placed, treeKeys } from "./rows.js";

const PAGE = 200;
const FURTHEST = 2000; // entries of one folder that are listed unasked, to show the selection

export function fileTree(page) {
  const list = h(".tree", { role: "tree", "aria-label": "Files", onfocusin: ({ target }) => rove(target) });
  const status = h(".tree-status", { role: "status" });
  const box = h("input", { type: "search", placeholder: "Filter files", "aria-label": "Filter files", maxlength: 200 });
  const open = new Set([ROOT]);
  const held = new Map(); // by folder: { items, total }
  let [matches, filtering, revealed] = [];

  /** As many entries as `wanted`, or as were there before. */
  async function fetched(parameters, wanted, signal = page.signal) {
    const found = { items: [], next_offset: 0 };
    while (found.next_offset !== null && found.items.length < wanted) {
      const paging = { offset: found.next_offset, limit: Math.min(wanted - found.items.length, 500) };
      const more = await get("/code/tree", { project: page.project, ...parameters, ...paging }, signal);
      Object.assign(found, more, { items: [...found.items, ...more.items] });
    }
    return found;
  }

  async function load(path, extra = 0) {
    held.set(path, await fetched({ path }, Math.max(held.get(path)?.items.length ?? 0, PAGE) + extra));
  }

  async function filter(wanted = PAGE) {
    filtering?.abort();
    filtering = new AbortController();
    const signal = AbortSignal.any([page.signal, filtering.signal]);
    matches = box.value.trim() ? await fetched({ q: box.value }, wanted, signal) : undefined;
  }

  async function drawAfter(work) {
    try {
      await work;
      draw();
    } catch (error) {
      if (error.name !== "AbortError") put(status, notice(error.message, "bad"));
    }
  }

  function draw() {
    const top = matches ?? held.get(ROOT);
    if (!top) return;
    keepingFocus(list, () => put(list, rows(ROOT, top, 1)));
    const chosen = list.querySelector("[aria-selected=true]");
    rove(list.contains(document.activeElement) ? document.activeElement : (chosen ?? list.firstChild));
    if (chosen && revealed !== selected(page)) scrollTo(chosen);
    if (selected(page) === ROOT) revealed = ROOT;
    const away = top.withheld && `${top.withheld.explanation} These are the files that sessions read or edited.`;
    put(
      status,
      matches ? `${count(top.total, "file matches", "files match")}.` : away || (!top.total && "No files yet."),
    );
  }

  /** The list alone: on a narrow screen, the page stays where it is. */
  function scrollTo(row) {
    revealed = selected(page);
    const top = row.offsetTop - list.scrollTop;
    if (top < 0 || top > list.clientHeight - row.offsetHeight) list.scrollTop += top - list.clientHeight / 3;
  }

  function rows(folder, { items, total }, level) {
    const row = (item, index) => {
      const inside = item.type === "folder" && open.has(item.path) && held.get(item.path);
      const place = { "aria-posinset": index + 1, "aria-setsize": total, ...placed(item.path, level) };
      return [entry(item, place), inside && rows(item.path, inside, level + 1)];
    };
    const more = async ({ target }) => {
      const index = [...list.children].indexOf(target);
      await drawAfter(matches ? filter(items.length + PAGE) : load(folder, PAGE));
      list.children[index]?.focus();
    };
    const rest = { ...placed(`${folder}/`, level), onclick: more };
    return [items.map(row), total > items.length && h("button.muted", rest, `Show more of ${number(total)}`)];
  }

  function entry(item, attributes) {
    const { path, deleted } = item;
    const isFolder = item.type === "folder";
    const state = { "aria-selected": `${path === selected(page)}`, "aria-expanded": isFolder && `${open.has(path)}` };
    const onclick = (event) => {
      const isOnArrow = Boolean(event.target.closest(".twisty"));
      if (isOnArrow) event.preventDefault();
      toggle(path, !open.has(path) || !(isOnArrow || path === selected(page)));
    };
    return h(
      "a",
      { ...attributes, ...state, href: at(path), title: path, class: deleted && "gone", onclick: isFolder && onclick },
      !matches && h("span.twisty", isFolder && icon("chevron")),
      icon(item.type),
      h("span.clipped.grow", h("bdi", lastName(path)), matches && path.includes("/") && h("small", folderOf(path))),
      marks(item),
    );
  }

  function toggle(path, isOpen) {
    if (isOpen === open.has(path)) return;
    if (isOpen) open.add(path);
    else open.delete(path);
    drawAfter(isOpen && load(path));
  }

  /** The tree is one stop for the Tab key. */
  function rove(row) {
    if (row === list) return;
    list.querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
    row?.setAttribute("tabindex", 0);
  }

  list.onkeydown = (event) => treeKeys(event, box, toggle);
  box.oninput = () => drawAfter(filter());
  box.onkeydown = (event) => {
    if (event.key === "Enter" && matches) list.firstChild?.click();
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    list.firstChild?.focus();
  };

  /** Opens the folders above the selection, and lists as much of each as it takes. */
  async function uncover() {
    for (const path of revealed === selected(page) ? [] : lineage(selected(page))) {
      const folder = folderOf(path);
      if (!open.has(folder) || !held.has(folder)) await load(folder);
      open.add(folder);
      const { items, total } = held.get(folder);
      const isListed = () => held.get(folder).items.some((item) => item.path === path);
      if (!isListed() && items.length < Math.min(total, FURTHEST)) await load(folder, FURTHEST - items.length);
      if (!isListed()) return;
    }
  }

  async function reload() {
    await load(ROOT);
    const visible = [...open].filter((path) => path !== ROOT && lineage(path).every((above) => open.has(above)));
    await Promise.all([...visible.map((path) => load(path)), matches && filter(Math.max(matches.items.length, PAGE))]);
    await uncover();
  }

  return {
    element: h("section.card.pane.tree-pane", h("header.pane-bar", box), list, status),
    refresh: () => drawAfter(reload()),
    follow: () => drawAfter(uncover()),
  };
}
