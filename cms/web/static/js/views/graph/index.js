// The knowledge graph of one project, and the map of all.

import { changed } from "../../core/address.js";
import { h, keepingFocus, put } from "../../core/dom.js";
import { tabs } from "../../core/parts.js";
import { projectName } from "../../core/projects.js";
import { explorer } from "./explorer.js";
import { map } from "./map.js";

export const KEYS = { Enter: "Centre on the first match, from the find box" };

export default function graph(page) {
  const [choices, body] = [h(".grow"), h(".body")];
  let shown = null;

  function show() {
    const { tab, around } = page.params;
    const kind = tab === "map" || !(page.project || around) ? map : explorer;
    const label = page.project ? projectName(page.project) : "Your own";
    const own = { label, href: changed({ tab: "" }), current: kind === explorer };
    const all = { label: "Map of all projects", href: changed({ tab: "map" }), current: kind === map };
    keepingFocus(choices, () => put(choices, tabs("Graph", page.project || around ? [own, all] : [all])));
    if (shown?.kind === kind) return shown.onParams?.();
    shown?.leaving.abort();
    const leaving = new AbortController();
    shown = { kind, leaving, ...kind(page, AbortSignal.any([page.signal, leaving.signal])) };
    put(body, shown.element);
  }

  page.onParams(show);
  page.onChange(["history", "memory", "code", "guard"], () => shown.refresh());
  show();
  return h(".filling.graph", h("header.top", h("h1", "Graph"), choices), body);
}
