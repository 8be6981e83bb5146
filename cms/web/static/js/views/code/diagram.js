// The drawing of dependencies. The list beside it says the same to a screen reader and a keyboard.

import { h, svg } from "../../core/dom.js";
import { count, number } from "../../core/format.js";
import { icon } from "../../core/icons.js";
import { countPlaces } from "./counts.js";
import { arranged, ranking } from "./layers.js";

const [HEIGHT, MARGIN, LETTER] = [28, 16, 7.3]; // px
const LOOSE_HEIGHT = 72; // of one row of the parts that have no arrow
const NAME_CHARS = 26;
const PADDING = 12; // as in diagram.css
const STEP = { least: 56, most: 120 }; // from one row to the next
// Rows are wrapped so as to need no less than the first. A drawing that would need less than the others scrolls.
const SCALE = { wrapped: 0.8, byHeight: 0.75, byWidth: 0.6 };

const shortName = ({ name }) => (name.length > NAME_CHARS ? `${name.slice(0, NAME_CHARS - 1)}…` : name);
const widthOf = (part) => Math.max(shortName(part).length * LETTER + 26, 72);

/** Of all `links`, those that are `drawn`, fitted to the `room`. Parts without any stand in a row below. */
export function diagram(parts, drawn, links, room) {
  const linked = parts.filter((part) => links.some(({ from, to }) => from === part || to === part));
  const loose = parts.filter((part) => !linked.includes(part));
  const chip = (part) =>
    h(
      "a.button",
      { href: part.href, "data-key": part.path },
      icon(part.type === "file" ? "file" : "folder"),
      part.name,
    );
  const below = loose.length && LOOSE_HEIGHT;
  const inner = { width: room.width - 2 * PADDING, height: room.height - 2 * PADDING - below };
  return h(
    ".diagram",
    linked.length > 0 && picture(linked, drawn, ranking(linked, links), inner),
    loose.length > 0 && h(".loose", h("h3", "Not linked to the others"), h(".row", loose.map(chip))),
  );
}

function picture(parts, links, rank, room) {
  const { rows, ways } = arranged(parts, links, rank, widthOf, room.width / SCALE.wrapped - 2 * MARGIN);
  const spots = rows.flat();
  const wished = rows.length > 7 && links.length < 2 * parts.length ? 64 : rows.length > 5 ? 96 : STEP.most;
  const step = Math.max(Math.min(wished, (room.height - HEIGHT - 2 * MARGIN) / (rows.length - 1)), STEP.least);
  rows.forEach((row, at) => row.forEach((spot) => (spot.y = at * step)));
  const left = Math.min(...spots.map(({ x, width }) => x - width / 2)) - MARGIN;
  const width = Math.max(...spots.map(({ x, width }) => x + width / 2)) + MARGIN - left;
  const height = (rows.length - 1) * step + HEIGHT + 2 * MARGIN;
  const scale = Math.min(rows.length > 5 ? 1 : 1.2, Math.max((room.height - 1) / height, SCALE.byHeight));
  const portOf = ports(ways);
  const routes = links.map((link, index) => route(link, ways[index], portOf));
  const places = countPlaces(routes.map(({ points }) => points));
  const arrows = links.map((link, index) => arrow(link, routes[index], places[index]));
  const lengths = new Map(arrows.map((each, index) => [each, ways[index].length]));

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
      style: { maxWidth: `${width * scale}px`, minWidth: `${width * SCALE.byWidth}px` },
    },
    arrows.toSorted((one, other) => lengths.get(other) - lengths.get(one)), // a short one's count cannot step aside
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

function route(link, way, portOf) {
  const isUpward = way[0].part === link.to;
  const points = [
    [portOf(way, true), way[0].y + HEIGHT + 6 * isUpward],
    ...way.slice(1, -1).map(({ x, y }) => [x, y + HEIGHT / 2]),
    [portOf(way, false), way.at(-1).y - 6 * !isUpward],
  ];
  return { points, isUpward };
}

function arrow(link, { points, isUpward }, place) {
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
    !isOfFiles && counter(number(link.count), place),
  );
}

function counter(digits, [x, y]) {
  const half = digits.length * 3.2 + 5;
  return [
    svg("rect", { x: x - half, y: y - 7.5, width: 2 * half, height: 15, rx: 7.5 }),
    svg("text", { x, y }, digits),
  ];
}
