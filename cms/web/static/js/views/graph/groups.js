// A picture's nodes in their groups, in the order in which they are drawn and listed.

import { TYPES, isCluster, isFiled, lookOf, nameOf } from "./nodes.js";

const ORDER = Object.keys(TYPES);
const FEW_ROWS = 4;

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

/** The groups on the left and on the right. Code takes up a left wing that would be all but empty. */
export function wingsOf(picture) {
  const groups = grouped(picture);
  const [left, right] = [groups.filter(({ look }) => look.isLeft), groups.filter(({ look }) => !look.isLeft)];
  const [code, ...others] = right;
  const rows = (wing) => wing.reduce((sum, { members, isLone }) => sum + members.length + !isLone, 0);
  const hasRoom = rows(left) <= FEW_ROWS && !picture.nodes.some((node) => node.step === 0);
  const most = hasRoom && code?.members.length > FEW_ROWS && code.members.every(isFiled) ? code.members.length / 2 : 0;
  const moved = importers(code?.members ?? [], picture.edges).slice(0, Math.ceil(most));
  if (!moved.length) return [left, right];
  const staying = code.members.filter((node) => !moved.includes(node));
  const importing = { ...code, id: `${code.id} left`, members: code.members.filter((node) => moved.includes(node)) };
  return [[...left, importing], [{ ...code, members: staying }, ...others]];
}

/** Those that import more than they are imported, the foremost first. */
function importers(nodes, edges) {
  const imports = edges.filter(({ relation }) => relation === "depends_on");
  const at = (end, { id }) => imports.reduce((sum, edge) => sum + (edge[end] === id ? edge.weight : 0), 0);
  const surplus = (node) => at("source", node) - at("target", node);
  return nodes.filter((node) => surplus(node) > 0).sort((a, b) => surplus(b) - surplus(a));
}

function looseFiles(centre) {
  return centre.type === "folder" ? "Elsewhere" : "Code";
}

function sortKey(node) {
  if (node.type === "rest") return "2";
  return `${isCluster(node) ? 0 : 1}${node.path ?? nameOf(node)} ${node.id}`;
}
