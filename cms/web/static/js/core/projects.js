// The projects that cms knows, and the choice among them.

import { get } from "./api.js";
import { here, link } from "./address.js";
import { h } from "./dom.js";
import { count } from "./format.js";
import { badge, empty, time } from "./parts.js";

/** `current` is the folder of the one in which the server was started, if any. */
export const projects = { all: [], current: undefined };

export async function loadProjects() {
  const { items, current } = await get("/projects", { limit: 500 });
  const isListed = !current || items.some(({ path }) => path === current.path);
  Object.assign(projects, { all: isListed ? items : [current, ...items], current: current?.path });
}

/** The path of the one project that an address means by its name, or by the end of its path. */
export function projectPath(given) {
  const fits = projects.all.filter(({ path }) => path.endsWith(`/${given}`) || `${path}/` === given);
  return fits.length === 1 ? fits[0].path : given;
}

/** Its name, with its parent folder if another has that name too. */
export function projectName(path) {
  const names = path.split("/");
  const isShared = projects.all.some((other) => other.name === names.at(-1) && other.path !== path);
  return names.slice(isShared ? -2 : -1).join("/") || path;
}

export function projectEntry(project, view) {
  return h(
    "a.entry",
    { href: link(view, { project: project.path }), "data-key": project.path },
    h(".row", h("strong", projectName(project.path)), h("span.grow.clipped.muted.small", project.path)),
    h(
      ".facts",
      h("span", count(project.sessions, "session")),
      h("span", count(project.instincts, "instinct")),
      h("span", count(project.memories, "memory", "memories")),
      time(project.last_session),
      project.candidates > 0 && badge(`${project.candidates} to review`, "warn"),
    ),
  );
}

/** For a view that shows one project, while all are chosen. */
export function chooseProject(why, fits = () => true) {
  const choices = projects.all.filter(fits).map((each) => h("li", projectEntry(each, here().view)));
  const none = "Start `cms ui` in a project's folder.";
  return h(".column", empty("folder", "Choose a project", choices.length ? why : `${why} ${none}`), choices.length > 0 && h("ul.card.list", choices));
}
