// The edges between nodes that have their places.

import { number, spaced } from "../../core/format.js";
import { isFiled } from "./nodes.js";

/** Each edge leaves its nodes level and towards the middle, so that none runs through a label. */
export function curves(edges, nodes, reach) {
  const byId = new Map(nodes.map((node) => [node.data.id, node]));
  // Imports far outnumber all other links, so their widths have a scale of their own.
  const isNeed = ({ relation }) => relation === "depends_on";
  const heaviestOf = (some) => Math.max(8, ...some.map((edge) => edge.weight));
  const [ofNeeds, ofOthers] = [edges.filter(isNeed), edges.filter((edge) => !isNeed(edge))].map(heaviestOf);
  const widest = Math.min(8, 360 / edges.length); // many wide ones would run together
  return edges.map(({ source, target, relation, weight }) => {
    const ends = [byId.get(source), byId.get(target)];
    const heaviest = isNeed({ relation }) ? ofNeeds : ofOthers;
    const isImport = isNeed({ relation }) && ends.every((end) => isFiled(end.data.node));
    const [from, to] = ends.map((end) => end.position);
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    const length = Math.hypot(dx, dy);
    const pull = from.x * to.x > 0 ? Math.min(24 + Math.abs(dy) * 0.3, reach * 0.6) : Math.abs(dx) * 0.36;
    // Cytoscape wants each control point as a share of the straight line and a distance from it.
    const controls = [[from, to], [to, from]].map(([end, other]) => {
      const [x, y] = [end.x + pull * (Math.sign(-end.x) || Math.sign(other.x)) - from.x, end.y - from.y];
      return { along: (x * dx + y * dy) / length ** 2, across: (y * dx - x * dy) / length };
    });
    const data = {
      id: `edge ${source} ${target}`,
      source,
      target,
      words: weight > 1 ? `${number(weight)} ${isImport ? "imports" : "links"}` : spaced(relation),
      width: 1.2 + widest * Math.sqrt((weight - 1) / heaviest),
      tones: ends.map((end) => end.data.tone),
      along: controls.map((control) => control.along),
      across: controls.map((control) => control.across),
    };
    const isFar = ends.some((end) => end.data.node.step === 2);
    return { data, classes: ["link", ...(isFar ? ["far"] : [])] };
  });
}
