// The code: its files with what is known of each, and how its folders depend on each other.

import { changed } from "../../core/address.js";
import { h, keepingFocus, put } from "../../core/dom.js";
import { heading, tabs } from "../../core/parts.js";
import { chooseProject, projectName } from "../../core/projects.js";
import { dependenciesTab } from "./dependencies.js";
import { filesTab } from "./files.js";
import { leaseBoard } from "./leases.js";

export const KEYS = {
  "Arrow left, right": "Close or open a folder of the tree",
  "Home, End": "The first or the last row of the tree, or line of the file",
  Enter: "Open the first match, from the filter; add to a line, from its number",
};

export default function code(page) {
  if (!page.project) {
    const board = h(".column.lease-column", leaseBoard(page));
    return h(".code-view", board, chooseProject("The code of one project is shown at a time."));
  }
  const [menu, body] = [h(".code-menu"), h(".code-body")];
  const made = new Map(); // a tab keeps its state while the other is shown
  const current = () => (page.params.tab === "dependencies" ? dependenciesTab : filesTab);

  function show() {
    const tab = (label, make, name) => ({
      label,
      href: changed({ tab: name, line: "", from: "", to: "", by: "" }),
      current: make === current(),
    });
    const both = [tab("Files", filesTab, ""), tab("Dependencies", dependenciesTab, "dependencies")];
    keepingFocus(menu, () => put(menu, tabs("Code", both)));
    if (!made.has(current())) made.set(current(), current()(page));
    const { element, refresh, follow } = made.get(current());
    if (element.isConnected) return follow();
    put(body, element);
    refresh();
  }

  page.onParams(show);
  const refreshOf = (tab) => () => current() === tab && made.get(tab).refresh();
  page.onChange(["code", "guard"], refreshOf(dependenciesTab));
  page.onChange(["code", "guard", "memory", "history"], refreshOf(filesTab));
  show();
  return h(".filling.code-view", heading(projectName(page.project), null, menu), leaseBoard(page), body);
}
