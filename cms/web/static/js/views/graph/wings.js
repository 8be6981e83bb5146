// Where everything goes. Nodes stand in two curved wings, one to a row, with their labels outside:
// no label can cover another, and the same nodes always give the same picture.

import { number } from "../../core/format.js";
import { curves } from "./curves.js";
import { wingsOf } from "./groups.js";
import { isCluster, isCode, isFaint, lookOf, shortName } from "./nodes.js";

export const LABEL_SIZE = 12;
export const BAND = 22; // the tinted strip that holds a group together
const ROW = { least: 21, most: 42 };
const GAP = 0.55; // between groups, in rows
const MARGIN = 24;
const BESIDE = BAND / 2 + 7; // from a node's middle to its label
const MAX_REACH = 260; // from the middle to a wing
const MAX_LETTERS = 90;
const ruler = document.createElement("canvas").getContext("2d");

/** Gives cytoscape's elements, and the `zoom` and the `shift` to the right with which they fill the room. */
export function arrange(picture, room, font) {
  const zoom = Math.min(1, room.height / heightFor(picture));
  const [width, height] = [room.width / zoom, room.height / zoom];
  const measure = (text, weight = 400) => {
    ruler.font = `${weight} ${LABEL_SIZE}px ${font}`;
    return ruler.measureText(text).width;
  };
  const largest = Math.max(20, ...picture.nodes.map((node) => node.size ?? 0));
  const wings = wingsOf(picture).map((wing) => wing.map((group) => stopsOf(group, largest)));
  const wish = ({ data }) => measure(data.name + data.tail, data.weight);
  const wishes = wings.map((wing) => Math.max(0, ...wing.flat().map(wish)));
  const { reach, labels, shift } = divide(width, wishes);
  const span = Math.min(height - 2 * MARGIN, Math.max(...wings.map(rowsOf)) * ROW.most);
  wings.forEach((wing, at) => {
    const side = at ? 1 : -1;
    const step = Math.min(ROW.most, span / rowsOf(wing));
    let y = (-step * (rowsOf(wing) - 1)) / 2;
    for (const stops of wing) {
      for (const stop of stops) {
        const out = reach * Math.sqrt(1 - 0.72 * ((2 * y) / (height - MARGIN)) ** 2);
        stop.position = { x: side * out, y };
        stop.data.label = fitted(stop.data, labels[at] + reach - out, measure);
        stop.data.offset = side * (BESIDE - stop.data.size / 2);
        stop.classes.push(at ? "right" : "left");
        y += step;
      }
      y += step * GAP;
    }
  });
  const nodes = wings.flat(2);
  for (const node of picture.nodes.filter((each) => each.step === 0)) {
    const data = { ...dataOf(node, node.path?.replace(/\/[^/]*$/, "")), size: 38, icon: lookOf(node).icon, offset: 0 };
    const isAlone = picture.nodes.length === 1;
    data.label = isAlone || reach > 110 ? fitted({ ...data, weight: 600 }, isAlone ? width * 0.8 : reach, measure) : "";
    nodes.push({ data, position: { x: 0, y: 0 }, classes: ["thing", "middle"] });
  }
  return { zoom, shift, elements: [...nodes, ...wings.flat().flatMap(bandOf), ...curves(picture.edges, nodes, reach)] };
}

/** The least in which it can be drawn at full size. */
export function heightFor(picture) {
  const wings = wingsOf(picture).map((wing) => wing.map((group) => stopsOf(group, 1)));
  return Math.max(...wings.map(rowsOf)) * ROW.least + 2 * MARGIN;
}

function rowsOf(wing) {
  return wing.reduce((rows, stops) => rows + stops.length + GAP, 0) - GAP;
}

/** Share the width between each wing's labels and the edges in the middle. A wing may be empty. */
function divide(width, wishes) {
  const present = wishes.map((wish) => Number(wish > 0));
  const usable = width - Math.min(2 * MARGIN, width / 25) - (present[0] + present[1]) * BESIDE;
  const forLabels = usable * (width < 600 ? 0.72 : 0.64);
  const labels = wishes.map((wish, at) => Math.min(wish, Math.max(forLabels / 2, forLabels - wishes[1 - at])));
  const [left, right] = present.map((isThere) => (isThere ? 1 : 0.5)); // the centre's own label needs room
  const reach = Math.min((usable - labels[0] - labels[1]) / (left + right), MAX_REACH);
  const extents = [left, right].map((share, at) => share * reach + present[at] * BESIDE + labels[at]);
  return { reach, labels, shift: (extents[0] - extents[1]) / 2 };
}

/** A group's rows: its caption, and then its members. */
function stopsOf({ id, caption, look, folder, members, isLone }, largest) {
  const stops = members.map((node) => {
    const size = isCluster(node) ? Math.round(9 + 9 * Math.sqrt(node.size / largest)) : 9;
    const marks = { far: node.step === 2, aside: isFaint(node), symbol: node.type === "symbol", lone: isLone };
    const own = isLone ? { size: BAND + 4, icon: look.icon, weight: 600 } : { size };
    const classes = ["thing", ...Object.keys(marks).filter((mark) => marks[mark])];
    return { data: { ...dataOf(node, folder), ...own }, classes };
  });
  const { tone, icon } = look;
  const data = { id, name: caption, tail: "", isPath: Boolean(folder), tone, icon, size: 14, weight: 600 };
  return isLone ? stops : [{ data, classes: ["caption"] }, ...stops];
}

function bandOf(stops) {
  return stops.slice(1).map(({ data }, at) => ({
    data: { id: `band ${data.id}`, source: stops[at].data.id, target: data.id, tone: stops[0].data.tone },
    classes: ["band"],
  }));
}

function dataOf(node, folder) {
  const tail = node.size ? `  ${number(node.size)}` : "";
  return { id: node.id, node, name: shortName(node, folder), tail, isPath: isCode(node), tone: lookOf(node).tone };
}

/** A path loses its start, and anything else its end. */
function fitted({ name, tail, isPath, weight }, width, measure) {
  const letters = [...name];
  const cut = (n) => {
    if (n === letters.length) return name + tail;
    return isPath ? `…${letters.slice(-n).join("")}${tail}` : `${letters.slice(0, n).join("").trimEnd()}…${tail}`;
  };
  let kept = Math.min(letters.length, MAX_LETTERS);
  while (kept > 1 && measure(cut(kept), weight) > width + 0.5) kept -= 1;
  return cut(kept);
}
