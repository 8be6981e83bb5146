// Show the view that the address names. A view's module is loaded on its first visit.

import { here } from "./address.js";
import { h, put } from "./dom.js";
import { setViewKeys } from "./keys.js";
import { onChange } from "./live.js";
import { button, empty } from "./parts.js";

const sheets = new Map();
let current = null;
let hasFailedImport = false;

/**
 * A view is the default export of views/NAME/index.js, styled by views/NAME/style.css. It is called
 * once for each visit with a `page`, and returns its element:
 *   page.params                      those of the address, always current
 *   page.project                     the chosen project's folder, or undefined for all
 *   page.signal                      aborted when the view is left
 *   page.onParams(listener)          the address changed within this view and project
 *   page.onChange(topics, listener)  see live.js
 * The module may also export `KEYS`, as `{ key: what it does }`, which the help then lists.
 */
export async function route(views) {
  const { view: name, params } = here();
  if (current?.name === name && current.page.project === params.project) {
    current.page.params = params;
    return current.listeners.forEach((listener) => listener());
  }
  current?.leaving.abort();
  const leaving = new AbortController();
  const listeners = [];
  const page = {
    params,
    project: params.project,
    signal: leaving.signal,
    onParams: (listener) => listeners.push(listener),
    onChange: (topics, listener) => onChange(topics, listener, leaving.signal),
  };
  current = { name, page, leaving, listeners };
  const view = views.find((each) => each.name === name);
  const { default: render, KEYS } = await load(view);
  if (page.signal.aborted) return;
  setViewKeys(KEYS);
  document.title = view ? `${view.title} · cms` : "cms";
  const main = put(document.getElementById("view"), render(page));
  main.scrollTop = 0;
  (main.querySelector("[autofocus]") ?? main).focus();
}

async function load(view) {
  if (!view) return { default: () => explain("There is no such view", "Choose one from the menu.") };
  const folder = `/static/js/views/${view.folder ?? view.name}`;
  try {
    return (await Promise.all([import(`${folder}/index.js`), sheet(`${folder}/style.css`)]))[0];
  } catch (error) {
    console.error(error);
    if (hasFailedImport) reloadIfServed();
    hasFailedImport = true;
    return { default: unloaded };
  }
}

function unloaded(page) {
  page.onChange([], reloadIfServed); // only a new connection names no topic
  const advice = "It comes back by itself once `cms ui` is running.";
  return explain("This view could not be loaded", advice, button("Try again", reloadIfServed));
}

const explain = (...words) => h(".column", empty("alert", ...words));

/** A browser remembers a failed import for as long as the page lives. */
async function reloadIfServed() {
  const { page } = current;
  const answer = await fetch("/").catch(() => null);
  if (answer?.ok && !page.signal.aborted) location.reload();
}

function sheet(href) {
  function add(onload, fail) {
    function onerror({ target }) {
      target.remove();
      sheets.delete(href);
      fail(new Error(`${href} could not be loaded`));
    }
    document.head.append(h("link", { rel: "stylesheet", href, onload, onerror }));
  }
  if (!sheets.has(href)) sheets.set(href, new Promise(add));
  return sheets.get(href);
}
