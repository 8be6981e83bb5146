// Paths of the project: their addresses, and links to them.

import { link } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { lastName } from "../../core/format.js";
import { empty } from "../../core/parts.js";
import { projectName } from "../../core/projects.js";

export const ROOT = ".";

export const selected = (page) => page.params.path?.replace(/^\.\/|\/+$/g, "") || ROOT;
export const folderOf = (path) => (path.includes("/") ? path.slice(0, path.lastIndexOf("/")) : ROOT);
export const at = (path, more = {}) => link("code", { path: path === ROOT ? "" : path, ...more });

/** From the top down, ending with the path itself. */
export function lineage(path) {
  return path === ROOT ? [] : path.split("/").map((_, depth, names) => names.slice(0, depth + 1).join("/"));
}

export function crumbs(page, path, more = {}) {
  const crumb = (place, words) =>
    h("a", { href: at(place, more), "aria-current": place === path && "location", "data-key": `to-${place}` }, words);
  const below = lineage(path).map((place) => [
    h("span", { "aria-hidden": "true" }, "/"),
    crumb(place, lastName(place)),
  ]);
  return h("nav.crumbs.grow", { "aria-label": "Path" }, crumb(ROOT, projectName(page.project)), below);
}

/** Its name stands out from its folder. */
export function fileLink(path, key = "file") {
  const folder = path.includes("/") && h("span.muted", `${folderOf(path)}/`);
  return h("a.file-link", { href: at(path), title: path, "data-key": `${key}-${path}` }, folder, lastName(path));
}

/** Until the first answer comes. It shows only if that takes a while. */
export function reading() {
  return h(".reading", empty("clock", "Reading the project's files", "The first look at a large one takes a while."));
}
