// Lay entries out as blocks: headings for days and subagents, and quiet steps folded together.

import { h } from "../../core/dom.js";
import { icon } from "../../core/icons.js";
import { command, edit, isQuiet, quietRun } from "./calls.js";
import { injection } from "./injection.js";
import { event, isEvent, speech } from "./speech.js";

const MAX_RUN = 40;
const days = new Intl.DateTimeFormat("en", { dateStyle: "full" });
const dayOf = ({ time }) => days.format(new Date(time));

/** As `reconcile` wants them. `reading` has the `hit`, the `words` to mark, and what was opened. */
export function blocksOf(entries, reading) {
  const blocks = [];
  let day = entries.length > 0 && dayOf(entries[0]);
  let agent;
  for (const group of grouped(entries)) {
    const [first] = group;
    if (!first.agent && dayOf(first) !== day) {
      const words = (day = dayOf(first));
      blocks.push({ key: `day-${first.id}`, data: words, draw: () => h("li.divider", words) });
    }
    if (first.agent && first.agent !== agent) {
      blocks.push({ key: `agent-${first.id}`, data: [first.errand], draw: () => subagentHeading(first) });
    }
    agent = first.agent;
    const hit = group.find(({ id }) => id === reading.hit)?.id;
    blocks.push({ key: first.id, data: [group, hit, reading.words], draw: () => drawn(group, reading) });
  }
  return blocks;
}

function grouped(entries) {
  const groups = [];
  for (const entry of entries) {
    const last = groups.at(-1);
    const joins = last && isQuiet(entry) && isQuiet(last[0]) && last[0].agent === entry.agent && last.length < MAX_RUN;
    if (joins) last.push(entry);
    else groups.push([entry]);
  }
  return groups;
}

function drawn(group, reading) {
  const [first] = group;
  const element = isQuiet(first) ? quietRun(group, reading) : drawerOf(first)(first, reading);
  element.classList.toggle("delegated", Boolean(first.agent));
  if (!isQuiet(first) && first.id === reading.hit) element.setAttribute("aria-current", "true");
  return element;
}

function drawerOf(entry) {
  if (entry.kind === "injection") return injection;
  if (entry.kind === "edit") return edit;
  if (entry.tool) return command;
  return isEvent(entry) ? event : speech;
}

function subagentHeading({ errand }) {
  return h("li.delegated.errand.violet", icon("graph"), h("strong", "Subagent"), errand && h("span.clipped", errand));
}
