// All projects' memory from afar. A project is a disc of dots, one for each thing that it holds.

import { link } from "../../core/address.js";
import { get } from "../../core/api.js";
import { h, keepingFocus, put, svg } from "../../core/dom.js";
import { count, number } from "../../core/format.js";
import { empty } from "../../core/parts.js";
import { projectName } from "../../core/projects.js";
import { region } from "../../core/regions.js";
import { pack, radiusFor, seed } from "./packing.js";

// From the middle of a disc outwards.
const SUBJECTS = {
  decisions: "Decisions",
  rules: "Rules",
  fixes: "Fixes and risks",
  notes: "Notes",
  work: "Tasks and work",
  documents: "Documents",
  commands: "Commands",
  sessions: "Sessions",
};
const MAX_DOTS = 3000;
const MAX_SPACING = 46;
const MAX_NAME_CHARS = 26;
const MARGIN = 24;

export function map(page, signal) {
  const [field, legend, tip] = [h(".field"), h(".legend"), h(".card.tip", { hidden: true })];
  let atlas, layout;

  const refresh = region(field, signal, async (asking) => {
    atlas = await get("/graph/map", {}, asking);
    return render();
  });

  function render() {
    const discs = discsOf(atlas);
    tip.hidden = true;
    if (!discs.length) {
      put(legend);
      return empty("graph", "There is nothing to map yet", "Projects appear here once `cms sync` has read their sessions.");
    }
    const total = discs.reduce((sum, disc) => sum + disc.total, 0);
    const perDot = [1, 2, 5, 10, 20, 50, 100, 500, 1000].find((n) => total / n <= MAX_DOTS) ?? 10000;
    for (const disc of discs) disc.dots = dotsOf(disc.holds, perDot);
    layout = laidOut(discs, { width: field.clientWidth, height: field.clientHeight }, layout);
    put(legend, key(discs, perDot, atlas));
    const byKey = new Map(discs.map((disc) => [disc.key, disc]));
    const lines = atlas.shares.map((share) => line(share, byKey));
    const focus = (disc, element) => {
      const shares = atlas.shares.filter((share) => disc && share.projects.includes(disc.key));
      lines.forEach((each, at) => each.classList.toggle("lit", shares.includes(atlas.shares[at])));
      const partners = shares.flatMap((share) => share.projects);
      drawn.forEach((each, at) => each.classList.toggle("faded", shares.length > 0 && !partners.includes(discs[at].key)));
      tip.hidden = !disc;
      if (disc) beside(put(tip, details(disc, shares)), element);
    };
    const drawn = discs.map((disc) => flower(disc, layout.spacing, disc.key === page.project, focus));
    return svg("svg", { viewBox: layout.box.join(" "), role: "group", "aria-label": "Projects" }, lines, drawn);
  }

  let width;
  const observer = new ResizeObserver(() => {
    if (atlas && width !== field.clientWidth) {
      layout = undefined;
      keepingFocus(field, () => put(field, render()));
    }
    width = field.clientWidth;
  });
  observer.observe(field);
  signal.addEventListener("abort", () => observer.disconnect());
  refresh();
  return { element: h(".card.stage.map", h(".room", field, tip), legend), refresh };
}

function discsOf({ projects, own }) {
  const discs = projects.map((each) => ({ ...each, key: each.path, name: projectName(each.path), href: link("graph", { project: each.path }) }));
  const yours = { ...own, key: "own", name: "Your own", href: link("memory", { project: "", tab: "memories" }) };
  return own.total ? [...discs.slice(0, 1), yours, ...discs.slice(1)] : discs;
}

function dotsOf(holds, perDot) {
  return Object.keys(SUBJECTS).flatMap((subject) => Array(Math.ceil((holds[subject] ?? 0) / perDot)).fill(subject));
}

/** As large as fits the room. After a refresh, things keep their scale and stay where they were. */
function laidOut(discs, room, before) {
  const isTall = room.width < 600; // then it may be longer than the window
  const height = isTall ? Math.max(room.width, discs.length * 42) : room.height;
  for (let spacing = before?.spacing ?? MAX_SPACING; ; spacing *= 0.93) {
    for (const disc of discs) {
      const letters = [...disc.name];
      disc.label = letters.length > MAX_NAME_CHARS ? shortened(letters) : disc.name;
      Object.assign(disc, { radius: radiusFor(disc.dots.length, spacing), labelWidth: Math.max(disc.label.length * 7.2, 40) });
    }
    const area = discs.reduce((sum, disc) => sum + Math.PI * disc.radius ** 2, 0);
    const isLast = before || spacing < 4;
    if (!isLast && area > 0.5 * room.width * height) continue;
    const { left, right, top, bottom } = pack(discs, room.width / height, before?.places);
    const needs = [right - left + 2 * MARGIN, bottom - top + 2 * MARGIN];
    if (!isLast && (needs[0] > room.width * 1.04 || (!isTall && needs[1] > height * 1.04))) continue;
    const size = [Math.max(needs[0], room.width), Math.max(needs[1], isTall ? 0 : height)];
    const box = [(left + right - size[0]) / 2, (top + bottom - size[1]) / 2, ...size];
    return { spacing, box, places: new Map(discs.map(({ key, x, y }) => [key, { x, y }])) };
  }
}

function shortened(letters) {
  return `${letters.slice(0, 8).join("")}…${letters.slice(9 - MAX_NAME_CHARS).join("")}`;
}

function flower(disc, spacing, isChosen, focus) {
  // A line of no length with round ends is a dot, so one path draws all of a colour.
  const paths = {};
  disc.dots.forEach((subject, n) => {
    const { x, y } = disc.dots.length > 1 ? seed(n, spacing) : { x: 0, y: 0 };
    paths[subject] = `${paths[subject] ?? ""}M${x.toFixed(1)} ${y.toFixed(1)}h0`;
  });
  const enter = (event) => focus(disc, event.currentTarget);
  const leave = () => focus();
  return svg(
    "a.disc",
    {
      href: disc.href,
      class: [disc.key === "own" && "own", isChosen && "chosen"].filter(Boolean).join(" "),
      transform: `translate(${disc.x.toFixed(1)} ${disc.y.toFixed(1)})`,
      "aria-label": `${disc.name}: ${held(disc).map(([subject, n]) => `${SUBJECTS[subject]} ${n}`).join(", ")}`,
      "data-key": disc.key,
      onpointerenter: enter,
      onfocus: enter,
      onpointerleave: leave,
      onblur: leave,
    },
    svg("circle", { r: disc.radius }),
    Object.entries(paths).map(([subject, d]) => svg("path", { class: subject, d, "stroke-width": spacing * 0.74 })),
    svg("text.name", { y: disc.radius + 17 }, disc.label),
    svg("text.total", { y: disc.radius + 31 }, number(disc.total)),
  );
}

function line({ projects, programs }, byKey) {
  const [a, b] = projects.map((path) => byKey.get(path));
  const bend = { x: (a.x + b.x) / 2 + (b.y - a.y) * 0.16, y: (a.y + b.y) / 2 - (b.x - a.x) * 0.16 };
  return svg("path.share", { d: `M${a.x} ${a.y}Q${bend.x} ${bend.y} ${b.x} ${b.y}`, "stroke-width": 0.5 + programs.length * 0.7 });
}

const held = ({ holds }) => Object.keys(SUBJECTS).filter((subject) => holds[subject]).map((subject) => [subject, holds[subject]]);
const swatch = (subject, n) => h("span.key", h("span.dot", { class: subject }), h("span.grow", SUBJECTS[subject]), h("span.muted", number(n)));

function key(discs, perDot, { more, shares }) {
  const sum = (subject) => discs.reduce((n, disc) => n + (disc.holds[subject] ?? 0), 0);
  const notes = [
    perDot > 1 && `A dot stands for up to ${perDot}.`,
    shares.length > 0 && "A line joins projects that run the same program.",
    more > 0 && `Not drawn: ${count(more, "smaller project")}.`,
  ];
  const keys = held({ holds: Object.fromEntries(Object.keys(SUBJECTS).map((subject) => [subject, sum(subject)])) });
  return [keys.map((each) => swatch(...each)), h("span.note.muted", notes.filter(Boolean).join(" "))];
}

function details(disc, shares) {
  const programs = [...new Set(shares.flatMap((share) => share.programs))];
  return [
    h("div", h("strong", disc.name), h("p.muted.small", disc.path ?? "These hold in every project.")),
    h("div", held(disc).map((each) => swatch(...each))),
    shares.length > 0 && h("p.muted.small", `Shares ${programs.join(", ")} with ${count(shares.length, "other project")}.`),
  ];
}

function beside(tip, element) {
  const [room, disc] = [tip.parentElement, element].map((each) => each.getBoundingClientRect());
  const fitsRight = disc.right + tip.offsetWidth + 16 < room.right;
  const left = fitsRight ? disc.right + 8 : disc.left - tip.offsetWidth - 8;
  const top = Math.min(disc.top, room.bottom - tip.offsetHeight - 8);
  Object.assign(tip.style, { left: `${Math.max(left - room.left, 8)}px`, top: `${Math.max(top - room.top, 8)}px` });
}
