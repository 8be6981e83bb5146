// The drawing of dependencies. The list beside it says the same to a screen reader and a keyboard.

import { h, svg } from "../../core/dom.js";
import { count, number } from "../../core/format.js";
import { icon } from "../../core/icons.js";
import { arranged, ranking } from "./layers.js";

const [HEIGHT, MARGIN, LETTER] = [28, 16, 7.3]; // px
const NAME_CHARS = 26;
const SMALLEST_SCALE = 0.75; // a wider drawing scrolls

const shortName = ({ name }) => (name.length > NAME_CHARS ? `${name.slice(0, NAME_CHARS - 1)}…` : name);
const widthOf = (part) => Math.max(shortName(part).length * LETTER + 26, 72);

/** Of all `links`, those that are `drawn`. Parts without any stand in a row below. */
export function diagram(parts, drawn, links) {
  const linked = parts.filter((part) => links.some(({ from, to }) => from === part || to === part));
  const loose = parts.filter((part) => !linked.includes(part));
  const chip = (part) =>
    h(
      "a.button",
      { href: part.href, "data-key": part.path },
      icon(part.type === "file" ? "file" : "folder"),
      part.name,
    );
  return h(
    ".diagram",
    linked.length > 0 && picture(linked, drawn, ranking(linked, links)),
    loose.length > 0 && h(".loose", h("h3", "Not linked to the others"), h(".row", loose.map(chip))),
  );
}

function picture(parts, links, rank) {
  const { rows, ways } = arranged(parts, links, rank, widthOf);
  const spots = rows.flat();
  const step = rows.length > 7 && links.length < 2 * parts.length ? 64 : rows.length > 5 ? 96 : 120;
  spots.forEach((spot) => (spot.y = spot.row * step));
  const left = Math.min(...spots.map(({ x, width }) => x - width / 2)) - MARGIN;
  const width = Math.max(...spots.map(({ x, width }) => x + width / 2)) + MARGIN - left;
  const height = (rows.length - 1) * step + HEIGHT + 2 * MARGIN;
  const portOf = ports(ways);
  const taken = [];
  const arrows = links.map((link, index) => arrow(link, ways[index], portOf, taken));

  // Under the pointer, a part's own arrows stand out.
  const light = (part) => {
    element.classList.toggle("lit", Boolean(part));
    links.forEach(({ from, to }, index) => arrows[index].classList.toggle("own", part === from || part === to));
  };
  const element = svg(
    "svg",
    {
      viewBox: `${left} ${-MARGIN} ${width} ${height}`,
      role: "img",
      "aria-label": `${count(parts.length, "part")} and the imports between them. The list of dependencies has the same.`,
      style: { maxWidth: `${width * (rows.length > 5 ? 1 : 1.2)}px`, minWidth: `${width * SMALLEST_SCALE}px` },
    },
    arrows,
    spots.filter((spot) => spot.part).map((spot) => box(spot, light)),
  );
  return element;
}

function box({ part, x, y, width }, light) {
  const pointer = { onpointerenter: () => light(part), onpointerleave: () => light(null) };
  return svg(
    "a.part",
    { href: part.href, tabindex: -1, class: part.type, ...pointer },
    svg("title", `${part.name}, ${count(part.files, "file")} of code`),
    svg("rect", { x: x - width / 2, y, width, height: HEIGHT, rx: 7 }),
    svg("text", { x, y: y + HEIGHT / 2 }, shortName(part)),
  );
}

/** Where a way meets a part: spread along its edge, in the order in which the ways arrive. */
function ports(ways) {
  const [leaving, arriving] = [0, -1].map((end) => Map.groupBy(ways, (way) => way.at(end)));
  return (way, isTop) => {
    const [spot, next] = isTop ? [way[0], 1] : [way.at(-1), -2];
    const all = (isTop ? leaving : arriving).get(spot).toSorted((one, other) => one.at(next).x - other.at(next).x);
    const room = Math.min(spot.width - 16, all.length * 30);
    return spot.x + room * ((all.indexOf(way) + 0.5) / all.length - 0.5);
  };
}

function arrow(link, way, portOf, taken) {
  const isUpward = way[0].part === link.to;
  const points = [
    [portOf(way, true), way[0].y + HEIGHT + 6 * isUpward],
    ...way.slice(1, -1).map(({ x, y }) => [x, y + HEIGHT / 2]),
    [portOf(way, false), way.at(-1).y - 6 * !isUpward],
  ];
  const curve = ([x, y], index) => {
    const [lastX, lastY] = points[index];
    return `C${lastX} ${(lastY + y) / 2} ${x} ${(lastY + y) / 2} ${x} ${y}`;
  };
  const d = `M${points[0].join(" ")}${points.slice(1).map(curve).join("")}`;
  const [[tipX, tipY], ahead] = isUpward ? [points[0], -1] : [points.at(-1), 1];
  const isOfFiles = link.from.type === "file" && link.to.type === "file"; // its count is always 1
  const look = [link.in_cycle && (isUpward ? "bad back" : "bad"), link.isChosen && "chosen"].filter(Boolean).join(" ");
  return svg(
    "a.arrow",
    { href: link.href, tabindex: -1, class: look },
    svg("title", `${link.from.name} imports ${link.to.name} ${count(link.count, "time")}`),
    svg("path.reach", { d }),
    svg("path.shaft", { d, "stroke-width": Math.min(1 + Math.log10(link.count), 3) }),
    svg("path.tip", { d: `M${tipX - 4} ${tipY - ahead}h8l-4 ${7 * ahead}z` }),
    !isOfFiles && counter(number(link.count), freePlace(points, taken)),
  );
}

function counter(digits, [x, y]) {
  const half = digits.length * 3.2 + 5;
  return [
    svg("rect", { x: x - half, y: y - 7.5, width: 2 * half, height: 15, rx: 7.5 }),
    svg("text", { x, y }, digits),
  ];
}

/** For a count: a point of the curve at which no other count stands, if there is one. */
function freePlace(points, taken) {
  const along = ([x, y], [nextX, nextY], t) => [
    x + (nextX - x) * t * t * (3 - 2 * t),
    y + (nextY - y) * t * (1.5 - 1.5 * t + t * t),
  ];
  const choices = [0.5, 0.3, 0.7].flatMap((t) => points.slice(1).map((next, index) => along(points[index], next, t)));
  const isFree = ([x, y]) => taken.every(([otherX, otherY]) => Math.abs(x - otherX) > 24 || Math.abs(y - otherY) > 15);
  taken.push(choices.find(isFree) ?? choices[0]);
  return taken.at(-1);
}
