// The errors that most sessions met.

import { link } from "../../core/address.js";
import { get } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { empty, time } from "../../core/parts.js";
import { projectName } from "../../core/projects.js";
import { pagedList } from "../../core/regions.js";
import { prose } from "../../core/text.js";

export function failures(project, signal, shown) {
  const whenEmpty = () => empty("check", "No error has come back", "One that two sessions meet is listed here, with its fix.");
  const load = (page) => get("/failures", { project, ...page }, signal);
  return pagedList(load, (failure) => entry(failure, project), { whenEmpty, size: 8, shown });
}

function entry({ error, command, run, project, time: last, sessions, runs, fix }, chosen) {
  return h(
    ".entry.failure",
    h(".times", h("strong", sessions), h("span.muted.small", "sessions")),
    h(
      ".stack.grow",
      h("a.mono.prose", { href: link("session", { at: run }), "data-key": run }, error),
      h(".facts", h("span.mono.clipped", `$ ${command}`), h("span", count(runs, "run")), !chosen && project && h("span", projectName(project)), time(last)),
      fix && h("p.small.prose", h("a.good.toned", { href: link("memory", { id: fix.id }) }, "Known fix"), ": ", prose(fix.text)),
    ),
  );
}
