// A picture's nodes in their groups, in the order in which they are drawn and listed.

import { TYPES, isCluster, lookOf, nameOf } from "./nodes.js";

const ORDER = Object.keys(TYPES);

/** Files by folder, the members of an open cluster together, and the rest by type. The centre is in none. */
export function grouped({ nodes, centre }) {
  const groups = new Map();
  for (const node of nodes.filter((each) => each.step !== 0)) {
    const home = node.inside ? centre : node.folder ? { type: "folder", path: node.folder } : null;
    const isFiled = [home?.type, node.type].includes("folder") || node.type === "file";
    const look = lookOf(isFiled ? { type: "folder" } : node);
    const caption = home ? nameOf(home) : isFiled && centre ? looseFiles(centre) : look.plural;
    const rank = ORDER.indexOf(isFiled ? "file" : node.type) - (node.inside ? 0.5 : 0);
    const id = `group ${rank} ${caption}`;
    if (!groups.has(id)) groups.set(id, { id, caption, look, rank, folder: home?.path, members: [] });
    groups.get(id).members.push(node);
  }
  for (const group of groups.values()) {
    // By name, not by weight: new history must not shuffle them.
    group.members.sort((a, b) => sortKey(a).localeCompare(sortKey(b), "en"));
    // A cluster of all that there is of a type needs no caption above it.
    group.isLone = group.members.length === 1 && isCluster(group.members[0]) && !group.members[0].text;
  }
  return [...groups.values()].sort((a, b) => a.rank - b.rank || a.caption.localeCompare(b.caption, "en"));
}

function looseFiles(centre) {
  return centre.type === "folder" ? "Elsewhere" : "Code";
}

function sortKey(node) {
  if (node.type === "rest") return "2";
  return `${isCluster(node) ? 0 : 1}${node.path ?? nameOf(node)} ${node.id}`;
}
