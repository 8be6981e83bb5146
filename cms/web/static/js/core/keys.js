// The keys that work in every view.

import { go, link } from "./address.js";
import { ask, lastNamed } from "./dialogs.js";
import { h } from "./dom.js";

const STEPS = { j: 1, k: -1, ArrowDown: 1, ArrowUp: -1 };
const HELP = {
  "/": "Search",
  "1 to 6": "Go to a view",
  "j k, or the arrows": "The next or the previous entry of a list",
  z: "Open what the last message named",
  "Ctrl Enter": "Save a form",
  Esc: "Close a form, or leave an empty search box",
  "?": "This help",
};

let viewKeys;

/** Those of the open view, if it has any, in the shape of HELP. */
export function setViewKeys(keys) {
  viewKeys = keys;
}

export function showHelp() {
  const row = ([key, does]) => h(".row", h("span.grow", does), h("kbd", key));
  const group = (title, keys) => keys && h("section.keys", h("h3", title), Object.entries(keys).map(row));
  const rows = [group("In this view", viewKeys), group("In every view", HELP)];
  const api = h("p.muted", "Scripts can do all that this page does: see the ", h("a", { href: "/docs" }, "HTTP API"), ".");
  return ask({ title: "Keys", content: [rows, api] });
}

export function listenToKeys() {
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    const isTaken = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
    if (isTaken || document.querySelector("dialog")) return;
    if (key === "ArrowDown" && target.matches("input[type=search]")) step(1);
    else if (key === "Escape" && target.matches("input[type=search]") && !target.value) leave();
    else if (target.matches("input, textarea, select")) return;
    else if (key in STEPS && (key.length === 1 || target.closest(".entry"))) step(STEPS[key]);
    else if (key === "/") search();
    else if (key === "z" && lastNamed()) go(lastNamed());
    else if (key === "?") showHelp();
    else if (/^[1-9]$/.test(key)) document.querySelectorAll("#sidebar nav a")[key - 1]?.click();
    else return;
    event.preventDefault();
  });
}

function search() {
  const box = document.getElementById("query");
  if (box) box.select();
  else go(link("search"));
}

function leave() {
  document.getElementById("view").focus({ preventScroll: true });
}

function step(by) {
  const entries = [...document.querySelectorAll("#view .entry:is(a, [tabindex])")];
  const next = entries[entries.findIndex((entry) => entry.contains(document.activeElement)) + by];
  (next ?? (by < 0 ? document.querySelector("#view input[type=search]") : null))?.focus();
}
