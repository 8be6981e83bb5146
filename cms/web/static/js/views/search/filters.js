// What narrows a search. Each choice is a part of the address.

import { changed, go } from "../../core/address.js";
import { get } from "../../core/api.js";
import { h, keepingFocus, put } from "../../core/dom.js";
import { choice } from "../../core/parts.js";
import { agentName } from "./entries.js";

export const NO_FILTERS = { type: "", failed: "", since: "", agent: "", branch: "" };

const TYPES = {
  "": "Everything",
  command: "Commands",
  observation: "Conversations",
  session: "Sessions",
  instinct: "Instincts",
  memory: "Memories",
  document: "Documents",
};
const TIMES = { "": "Any time", "1d": "Past day", "1w": "Past week", "1mo": "Past month", "1y": "Past year" };

export function filters(page) {
  const element = h(".row.filters");
  let known = { agents: [], branches: [] };

  function select(name, label, options) {
    const value = page.params[name] ?? "";
    const all = value in options ? options : { ...options, [value]: value }; // as typed into the address
    const control = choice(label, all, value, (chosen) => go(changed({ [name]: chosen })));
    return Object.assign(control, { id: `filter-${name}`, className: value && "chosen" });
  }

  function draw() {
    const named = (any, values, name) => Object.fromEntries([["", any], ...values.map((each) => [each, name(each)])]);
    const onchange = ({ target }) => go(changed({ failed: target.checked && "1" }));
    const failed = h("input", { id: "filter-failed", type: "checkbox", checked: !!page.params.failed, onchange });
    const controls = [
      select("type", "Type", TYPES),
      select("since", "Time", TIMES),
      select("agent", "Agent", named("Any agent", known.agents, agentName)),
      select("branch", "Branch", named("Any branch", known.branches, String)),
      h("label.check", { class: page.params.failed && "chosen" }, failed, "Failed only"),
    ];
    keepingFocus(element, () => put(element, controls));
  }

  async function learn() {
    // If the server is away, the results tell of it.
    const now = await get("/sessions/filters", { project: page.project }, page.signal).catch(() => known);
    const names = ({ agents, branches }) => String([...agents, ...branches].sort());
    if (names(now) === names(known)) return; // drawing would close an open menu
    known = now;
    draw();
  }

  page.onChange(["history"], learn);
  learn();
  draw();
  return { element, draw };
}
