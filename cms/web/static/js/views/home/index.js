// The overview: what is known, what waits for a person, and how to begin.

import { link } from "../../core/address.js";
import { get } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { count, number } from "../../core/format.js";
import { figure, heading } from "../../core/parts.js";
import { projectEntry, projectName, projects } from "../../core/projects.js";
import { region } from "../../core/regions.js";

export default function home(page) {
  const element = h(".column");
  const refresh = region(element, page.signal, async (signal) => {
    const status = await get("/status", { project: page.project }, signal);
    return [
      heading(page.project ? projectName(page.project) : "All projects", page.project),
      h(
        ".figures",
        figure("Sessions", number(status.sessions), { note: count(status.runs, "run"), href: link("search") }),
        figure("Instincts", number(status.active_instincts), { href: link("memory") }),
        figure("Memories", number(status.memories), { href: link("memory") }),
      ),
      h("ul.card.list", projects.all.map((project) => h("li", projectEntry(project, "")))),
    ];
  });
  page.onChange(["history", "memory"], refresh);
  refresh();
  return element;
}
