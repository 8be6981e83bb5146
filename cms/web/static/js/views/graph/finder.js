// The find box. While it holds something, its matches stand in place of the relations.

import { get } from "../../core/api.js";
import { h, put } from "../../core/dom.js";
import { region } from "../../core/regions.js";
import { matches } from "./panel.js";

const TYPING_MS = 120;

export function finder(page, signal, relations) {
  const names = { placeholder: "Find a file, symbol or memory", "aria-label": "Find in the graph" };
  const box = h("input", { type: "search", maxlength: 200, ...names, oninput: onTyping, onkeydown });
  const found = h(".lists", { hidden: true, onclick: ({ target }) => target.closest("a") && clear() });
  let typing;

  const find = region(found, signal, async (asking) => {
    const q = box.value.trim();
    return q && matches((await get("/graph/find", { project: page.project, q }, asking)).items, q);
  });

  function onTyping() {
    const isFinding = box.value.trim() !== "";
    [relations.hidden, found.hidden] = [isFinding, !isFinding];
    clearTimeout(typing);
    if (isFinding) typing = setTimeout(find, TYPING_MS);
    else put(found);
  }

  function clear() {
    box.value = "";
    onTyping();
  }

  async function onkeydown({ key, isComposing }) {
    if (key !== "Enter" || isComposing) return;
    clearTimeout(typing);
    await find();
    found.querySelector("a")?.click();
  }

  return { box, found, refresh: () => found.hidden || find() };
}
