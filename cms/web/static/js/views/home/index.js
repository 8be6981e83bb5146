// The overview: what is known, what waits for a person, and how to begin.

import { addressOf, link } from "../../core/address.js";
import { get } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { capital, count, number, percent } from "../../core/format.js";
import { icon } from "../../core/icons.js";
import { empty, figure, heading, notice, time } from "../../core/parts.js";
import { loadProjects, projectEntry, projectName, projects } from "../../core/projects.js";
import { region } from "../../core/regions.js";
import { prose } from "../../core/text.js";
import { sessionEntry } from "../search/entries.js";
import { welcome } from "./welcome.js";

const SESSIONS = 8;
const MOST_COUNTED = 100; // the server stops there
const NO_HOOKS = "No agent is told any of this yet. Run `cms install` in a terminal to add the hooks.";

export default function home(page) {
  const { project } = page;
  const element = h(".column.home");
  const refresh = region(element, page.signal, async (signal) => {
    const [found, sessions] = await Promise.all([
      get("/overview", { project }, signal),
      get("/sessions", { project, limit: SESSIONS }, signal),
      !project && loadProjects(),
    ]);
    const synced = found.last_sync && h("span.muted.small", "Synced ", time(found.last_sync));
    const title = heading(project ? projectName(project) : "All projects", project, synced);
    if (!(found.sessions || found.memories || found.to_review || found.documents)) return [title, waiting(found), welcome(found, project)];
    const known = project ? briefing(found.briefing) : projectList();
    return [title, !found.clients.length && notice(NO_HOOKS, "warn"), figures(found, sessions.items[0]), waiting(found), h(".halves", known, sessionList(sessions.items))];
  });
  page.onChange(["history", "memory", "guard"], refresh);
  refresh();
  return element;
}

function figures(found, latest) {
  const { requests, hit_rate: rate, p50_ms: median } = found.telemetry;
  return h(
    ".figures",
    figure("Sessions", number(found.sessions), { note: latest ? ["latest ", time(latest.ended)] : "none yet", href: link("search") }),
    figure("Proven instincts", number(found.active_instincts), {
      note: `of ${number(found.instincts)} mined`,
      href: link("memory", { tab: "instincts" }),
    }),
    figure("Memories", number(found.memories), {
      note: found.documents ? `and ${count(found.documents, "document")}` : "stated by you or an agent",
      href: link("memory", { tab: "memories" }),
    }),
    figure("Hook, last 24 hours", requests ? `${Math.round(median)} ms` : "–", {
      note: requests ? `${percent(rate)} of ${count(requests, "request")} answered` : "no requests",
      href: link("telemetry", { hours: 24 }),
    }),
  );
}

function waiting({ to_review: queued, pending_leases: leases }) {
  const row = (name, href, words, action) =>
    h("li", h("a.entry.waiting", { href, "data-key": href }, icon(name), h("span.grow.prose", words), h("strong", action)));
  const asked = ({ action, path, reason, project }) =>
    row("lock", link("code", { project, path }), [`In ${projectName(project)}, an agent asks to ${action} `, h("code", path), `: ${reason}`], "Decide");
  const amount = queued < MOST_COUNTED ? count(queued, "item waits", "items wait") : `${MOST_COUNTED} or more items wait`;
  const rows = [...leases.map(asked), queued > 0 && row("check", link("memory", { tab: "review" }), `${amount} for your review`, "Review")];
  return rows.some(Boolean) && h("ul.card.list.warn", rows);
}

function section(title, about, rows, whenEmpty) {
  const list = rows.length ? h("ul.list", rows.map((row) => h("li", row))) : whenEmpty;
  return h("section.card", h("header", h("h2", title), h("p.muted.small", about)), list);
}

function briefing({ items, reason }) {
  const line = (item) => {
    const [, said, proof] = item.text.match(/^(.*?)( \([^()`]*\))?(?: \[[\w-]+\])?$/s);
    const words = h("span.prose", prose(said), proof && h("span.muted", proof));
    return item.id ? h("a.entry.line", { href: addressOf(item), "data-key": `line-${item.id}` }, words) : h(".entry.line", words);
  };
  const why = reason && `${capital(reason.split(";")[0])}.`;
  return section("The next session is told", "What the hook says as a session starts.", items.map(line), empty("memory", "Nothing yet", why));
}

function projectList() {
  const rows = projects.all.map((project) => projectEntry(project, ""));
  return section("Projects", "The latest in use first.", rows, empty("folder", "No projects yet"));
}

function sessionList(sessions) {
  const none = empty("clock", "No sessions yet", "They appear here as you work with an agent.");
  return section("Latest sessions", h("a", { href: link("search") }, "Search them all"), sessions.map(sessionEntry), none);
}
