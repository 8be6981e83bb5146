// The menu, the choice of project, the connection's state and the theme.

import { go, here, link } from "./core/address.js";
import { LOCKED_OUT } from "./core/api.js";
import { h, keepingFocus, put } from "./core/dom.js";
import { icon } from "./core/icons.js";
import { showHelp } from "./core/keys.js";
import { button, choice } from "./core/parts.js";
import { projectName, projects } from "./core/projects.js";
import { prose } from "./core/text.js";

const STATES = {
  live: ["Live", "good"],
  syncing: ["Syncing", "warn"],
  offline: ["Offline", "bad"],
  locked: ["Signed out", "bad"],
};
const sidebar = document.getElementById("sidebar");
const brand = sidebar.querySelector(".brand");
const connection = h("span.connection");
const lockout = h("p.card.toast.warn.lockout", { role: "alert" }, h("strong", "cms has restarted. "), prose(LOCKED_OUT));
const footer = h(
  "footer",
  connection,
  button("Switch between light and dark", switchTheme, { look: "quiet", icon: "theme" }),
  button("Keys and help", showHelp, { look: "quiet", icon: "help" }),
);

export function drawSidebar(views) {
  const { view, params } = here();
  const shown = views.find(({ name }) => name === view);
  const entry = ({ name, title, icon: picture, shares }) => {
    // The views that share a selection hand it on.
    const href = link(name, shares && shares === shown?.shares ? { [shares]: params[shares] } : {});
    const isCurrent = name === (shown?.under ?? view);
    return h("a", { href, "aria-current": isCurrent && "page", "data-key": title }, icon(picture), title);
  };
  const menu = h("nav", { "aria-label": "Views" }, views.filter((each) => each.icon).map(entry));
  brand.href = link("");
  keepingFocus(sidebar, () => put(sidebar, brand, projectChoice(shown?.under ?? view, params), menu, footer));
}

function projectChoice(view, { project, q, tab }) {
  const paths = new Set([...projects.all.map(({ path }) => path), project].filter(Boolean));
  const options = Object.fromEntries([["", "All projects"], ...[...paths].map((path) => [path, projectName(path)])]);
  const select = choice("Project", options, project, (chosen) => go(link(view, { project: chosen, q, tab })));
  return Object.assign(select, { id: "project" });
}

export function showConnection(state) {
  const [words, tone] = STATES[state];
  Object.assign(connection, { textContent: words, title: words, className: `connection ${tone}` });
  if (state !== "locked") lockout.remove();
  else if (!lockout.isConnected) document.body.append(lockout);
}

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "system";
}

/** Switching back to the system's own theme follows the system again. */
function switchTheme() {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  if (localStorage.getItem("theme") === other) localStorage.removeItem("theme");
  else localStorage.setItem("theme", other);
  applyTheme();
}
