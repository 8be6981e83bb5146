// What the graph's nodes are called, how they look, and where they lead.

import { addressOf, here, link } from "../../core/address.js";
import { capital, spaced } from "../../core/format.js";
import { gistOf } from "./gists.js";

// In the order in which they are drawn. What was concluded or happened is on the left.
export const TYPES = {
  memory: { plural: "Memories", tone: "accent", icon: "note", isLeft: true },
  instinct: { plural: "Instincts", tone: "violet", icon: "memory", isLeft: true },
  document: { plural: "Documents", tone: "warn", icon: "clip", isLeft: true },
  session: { plural: "Sessions", tone: "info", icon: "clock", isLeft: true },
  file: { plural: "Files", tone: "muted", icon: "file" },
  symbol: { plural: "Symbols", tone: "muted", icon: "code" },
  command: { plural: "Commands", tone: "good", icon: "terminal" },
  error: { plural: "Errors", tone: "bad", icon: "alert" },
  package: { plural: "Packages", tone: "warn", icon: "box" },
};
const LIVE = ["active", "candidate"];
const FOLDER = { ...TYPES.file, plural: "Folders", icon: "folder" };

export const lookOf = ({ type }) => TYPES[type] ?? FOLDER;
export const isCluster = (node) => "size" in node;
export const isCode = ({ type }) => ["file", "folder", "symbol"].includes(type);
export const isFiled = ({ type }) => ["file", "folder", "rest"].includes(type);
export const isFaint = ({ status = "active", exists }) => exists === false || !LIVE.includes(status);

export function nameOf(node) {
  if (node.type === "rest") return "Other files";
  if (node.type === "folder") return node.path === "." ? "Top folder" : `${node.path}/`;
  if (isCluster(node)) return node.kind ? capital(spaced(node.kind)) : lookOf(node).plural;
  return node.text || `Untitled ${node.type}`;
}

/** Without the folder that its caption names, or the words that many instincts share. */
export function shortName(node, folder) {
  const name = (gistOf(node)?.label ?? nameOf(node)).replaceAll("`", "");
  if (node.type === "folder" && node.path === folder) return "The folder itself";
  if (!["file", "folder"].includes(node.type) || !folder || !node.path.startsWith(`${folder}/`)) return name;
  return name.slice(folder.length + 1);
}

/** The graph with this node at its centre, or without one. `path` is what the code view's tree selects. */
export function centredOn(node) {
  const { depth, hide } = here().params;
  const path = node && isCode(node) && node.path !== "." ? node.path : undefined;
  const around = node && (node.type === "symbol" || !path) ? node.id : undefined;
  return link("graph", { path, around, depth, hide });
}

/** The words and the address of the link to its own view, if it has one. */
export function ownView(node, hasTree) {
  if (node.type === "command" || node.type === "error") {
    return !isCluster(node) && ["Search the history", link("search", { q: node.text })];
  }
  if (isCode(node)) {
    const path = node.path === "." ? undefined : node.path;
    return hasTree && node.path && ["Open in Code", addressOf({ ...node, path })];
  }
  return !isCluster(node) && node.type !== "package" && [`Open the ${node.type}`, addressOf(node)];
}
