// What the map is made of. A project is a disc of dots, one for each thing that it holds.

import { link } from "../../core/address.js";
import { h, svg } from "../../core/dom.js";
import { count, number } from "../../core/format.js";
import { projectName } from "../../core/projects.js";
import { seed } from "./packing.js";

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
const MAX_DOTS = 4000;
const MAX_LETTERS = 26;
const LETTER_WIDTH = 7.2;

/** The largest first, and then the user's own. `perDot` is how many things a dot stands for. */
export function discsOf({ projects, own }) {
  const named = ({ path }) => ({ key: path, name: projectName(path), href: link("graph", { project: path }) });
  const discs = projects.map((project) => ({ ...project, ...named(project) }));
  const href = link("memory", { project: "", tab: "memories" });
  if (own.total) discs.splice(1, 0, { ...own, key: "own", name: "Your own", href });
  const total = discs.reduce((sum, disc) => sum + disc.total, 0);
  const perDot = [1, 2, 5, 10, 20, 50, 100, 1000].find((n) => total / n <= MAX_DOTS) ?? 10000;
  for (const disc of discs) {
    disc.dots = held([disc]).flatMap(([subject, n]) => Array(Math.ceil(n / perDot)).fill(subject));
    const letters = [...disc.name];
    if (letters.length > MAX_LETTERS) letters.splice(8, letters.length + 1 - MAX_LETTERS, "…");
    Object.assign(disc, { label: letters.join(""), labelWidth: Math.max(letters.length * LETTER_WIDTH, 40) });
  }
  return { discs, perDot };
}

export function flower(disc, spacing, attributes) {
  // A line of no length with round ends is a dot, so one path draws all of a colour.
  const paths = {};
  disc.dots.forEach((subject, n) => {
    const { x, y } = disc.dots.length > 1 ? seed(n, spacing) : { x: 0, y: 0 };
    paths[subject] = `${paths[subject] ?? ""}M${x.toFixed(1)} ${y.toFixed(1)}h0`;
  });
  const label = `${disc.name}: ${held([disc]).map(([subject, n]) => `${SUBJECTS[subject]} ${n}`).join(", ")}`;
  const transform = `translate(${disc.x.toFixed(1)} ${disc.y.toFixed(1)})`;
  return svg(
    "a.disc",
    { href: disc.href, transform, "aria-label": label, "data-key": disc.key, ...attributes },
    svg("circle", { r: disc.radius }),
    Object.entries(paths).map(([subject, d]) => svg("path", { class: subject, d, "stroke-width": spacing * 0.74 })),
    svg("text.name", { y: disc.radius + 17 }, disc.label),
    svg("text.total", { y: disc.radius + 31 }, number(disc.total)),
  );
}

export function shareLine({ projects, programs }, discs) {
  const [a, b] = projects.map((path) => discs.find((disc) => disc.key === path));
  const bend = { x: (a.x + b.x) / 2 + (b.y - a.y) * 0.16, y: (a.y + b.y) / 2 - (b.x - a.x) * 0.16 };
  const d = `M${a.x} ${a.y}Q${bend.x} ${bend.y} ${b.x} ${b.y}`;
  return svg("path.share", { d, "stroke-width": 0.5 + programs.length * 0.7 });
}

/** Each subject's colour, with how much these hold of it. */
export function swatches(discs) {
  return held(discs).map(([subject, n]) =>
    h("span.key", h("span.dot", { class: subject }), h("span.grow", SUBJECTS[subject]), h("span.muted", number(n))),
  );
}

export function details(disc, shares) {
  const programs = [...new Set(shares.flatMap((share) => share.programs))].join(", ");
  return [
    h("div", h("strong", disc.name), h("p.muted.small", disc.path ?? "These hold in every project.")),
    h("div", swatches([disc])),
    programs && h("p.muted.small", `Shares ${programs} with ${count(shares.length, "other project")}.`),
  ];
}

function held(discs) {
  const sum = (subject) => discs.reduce((n, disc) => n + (disc.holds[subject] ?? 0), 0);
  return Object.keys(SUBJECTS).map((subject) => [subject, sum(subject)]).filter(([, n]) => n);
}
