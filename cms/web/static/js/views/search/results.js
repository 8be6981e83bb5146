// The list under the search box: hits, the latest sessions, or why there are none.

import { changed } from "../../core/address.js";
import { get } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { empty, notice } from "../../core/parts.js";
import { projectName } from "../../core/projects.js";
import { pagedList } from "../../core/regions.js";
import { sessionEntry } from "./entries.js";
import { NO_FILTERS } from "./filters.js";
import { hitEntry } from "./hits.js";

const SIZE = 25;

/** `shown` is as `pagedList` wants it. */
export function results(params, shown, signal) {
  return (params.q?.trim() ? hits : latestSessions)(params, shown, signal);
}

async function hits(params, shown, signal) {
  const { q, project, type, failed, since, agent, branch } = params;
  const wanted = { q, project, type, failed, since, agent, branch, typing: true };
  let answer;
  const load = async (paging) => (answer = await get("/search", { ...wanted, ...paging }, signal));

  async function whenEmpty() {
    const wider = project && (await get("/search", { ...wanted, project: "", limit: 1 }, signal)).items.length > 0;
    const title = project ? `Nothing found in ${projectName(project)}` : "Nothing found";
    const advice = wider ? "Other projects have matches." : "Try fewer words, or a part of a command or an error.";
    const everywhere = wider && h("a.button.primary", { href: changed({ project: "" }) }, "Search all projects");
    return empty("search", title, advice, h(".row", everywhere, clearFilters(params)));
  }

  const list = await pagedList(load, (hit) => hitEntry(hit, params), { whenEmpty, size: SIZE, shown });
  const corrections = Object.entries(answer.corrections).map(([typed, meant]) =>
    h("span.muted.small", `Read “${typed}” as `, h("strong", meant), "."),
  );
  const title = answer.items.length > 0 && h(".row", h("h3.grow", "Best matches"), corrections);
  return [notice(answer.warning, "warn"), title, h(".card", list)];
}

async function latestSessions(params, shown, signal) {
  const { project, type, failed, since, agent, branch } = params;
  const load = (paging) => get("/sessions", { project, failed, since, agent, branch, ...paging }, signal);
  const advice = "Work with your agent, and its sessions appear here. `cms sync` reads past ones.";
  const whenEmpty = () =>
    failed || since || agent || branch
      ? empty("search", "No session fits these filters", null, clearFilters(params))
      : empty("clock", "No sessions yet", advice);
  const list = await pagedList(load, sessionEntry, { whenEmpty, size: SIZE, shown });
  const hint = type && type !== "session" && h("span.muted.small", "The type applies once you search.");
  const title = failed ? "Latest sessions with a failed command" : "Latest sessions";
  return [h(".row", h("h3.grow", title), hint), h(".card", list)];
}

function clearFilters(params) {
  const isFiltered = Object.keys(NO_FILTERS).some((name) => params[name]);
  return isFiltered && h("a.button", { href: changed(NO_FILTERS) }, "Clear the filters");
}
