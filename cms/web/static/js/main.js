// The page starts here. js/core/ has what views share, and js/views/ has one folder for each.

import { changed, here, link } from "./core/address.js";
import { h, put } from "./core/dom.js";
import { watchFocus } from "./core/focus.js";
import { listenToKeys } from "./core/keys.js";
import { connect, onChange } from "./core/live.js";
import { empty } from "./core/parts.js";
import { loadProjects, projectPath, projects } from "./core/projects.js";
import { route } from "./core/router.js";
import { applyTheme, drawSidebar, showConnection } from "./sidebar.js";

// Those with an icon are in the menu.
const VIEWS = [
  { name: "", folder: "home", title: "Overview", icon: "home" },
  { name: "search", title: "Search", icon: "search" },
  { name: "session", title: "Session", under: "search" },
  { name: "memory", title: "Memory", icon: "memory" },
  { name: "code", title: "Code", icon: "code", shares: "path" },
  { name: "graph", title: "Graph", icon: "graph", shares: "path" },
  { name: "telemetry", title: "Telemetry", icon: "chart" },
];

function show() {
  const { project } = here().params;
  const path = project && projectPath(project);
  if (path !== project) history.replaceState(null, "", changed({ project: path }));
  drawSidebar(VIEWS);
  route(VIEWS);
}

async function start() {
  await loadProjects();
  if (!location.hash) history.replaceState(null, "", link("", { project: projects.current }));
  addEventListener("hashchange", show);
  onChange(["history", "memory"], async () => {
    const before = projects.all.length;
    await loadProjects().catch(() => {}); // the connection's state tells of it
    if (projects.all.length !== before) drawSidebar(VIEWS);
  });
  show();
  listenToKeys();
  watchFocus();
  connect(showConnection);
}

applyTheme();
start().catch((error) => {
  const why = error.status === 401 ? ["lock", "This page is private"] : ["alert", "cms could not start"];
  put(document.getElementById("view"), h(".column", empty(...why, error.message)));
  if (error.status === 401) connect((state) => state === "live" && location.reload());
});
