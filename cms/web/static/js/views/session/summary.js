// The facts of a session, and the files that it changed.

import { link } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { count, lastName } from "../../core/format.js";
import { projectName } from "../../core/projects.js";
import { agentName } from "../search/entries.js";

const UNITS = { day: 86400, hour: 3600, minute: 60, second: 1 };

export function summary(session) {
  const { project, changed, failed } = session;
  const started = new Date(session.started);
  const facts = {
    Project: project && h("a", { href: link("", { project }), title: project }, projectName(project)),
    Branch: session.branch,
    Agent: agentName(session.client),
    Started: started.toLocaleString("en", { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" }),
    Lasted: duration((new Date(session.ended) - started) / 1000),
    Work: [count(session.prompts, "prompt"), count(session.edits, "edit")].join(", "),
    Ran: [count(session.commands, "command"), failed > 0 && [", ", h("span.toned.bad", `${failed} failed`)]],
  };
  const rows = Object.entries(facts).map(([name, value]) => value && [h("dt", name), h("dd", value)]);
  const files = h("ul.files", changed.map((path) => file(path, project)));
  return h(".card.padded.stack", h("dl", rows), changed.length > 0 && [h("h3", "Changed files"), files]);
}

function file(path, project) {
  const name = lastName(path);
  const words = [h("span", name), h("span.clipped.muted.small", path.slice(0, -name.length - 1))];
  return h("li", h("a", { href: link("code", { project, path }), title: path, "data-key": path }, words));
}

function duration(seconds) {
  const [unit, size] = Object.entries(UNITS).find(([, each]) => seconds >= 2 * each) ?? ["second", 1];
  return count(Math.round(seconds / size), unit);
}
