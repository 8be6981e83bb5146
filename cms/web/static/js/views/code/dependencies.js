// The tab of dependencies: which parts of a folder import which, as a drawing and as a list.

import { changed } from "../../core/address.js";
import { get } from "../../core/api.js";
import { h, keepingFocus, put } from "../../core/dom.js";
import { count, lastName, number } from "../../core/format.js";
import { badge, button, empty, notice } from "../../core/parts.js";
import { region } from "../../core/regions.js";
import { diagram } from "./diagram.js";
import { essential } from "./layers.js";
import { ROOT, at, crumbs, fileLink, folderOf, reading, selected } from "./places.js";

const TAB = { tab: "dependencies" };
const LEGIBLE_LINKS = 14; // of more, the drawing leaves out those that others imply
const stacked = matchMedia("(max-width: 1100px)"); // then the pane is as high as the drawing

export function dependenciesTab(page) {
  const [bar, canvas, legend] = [
    h("header.pane-bar"),
    h(".pane-body.canvas", reading()),
    h("footer.legend.muted.small"),
  ];
  const side = h("aside.card.inspector.links", { "aria-label": "Dependencies as a list" });
  const wanted = () => JSON.stringify([selected(page), page.params.by]);
  let found, asked, drawnIn;
  let showsAll = false;

  const fill = region(canvas, page.signal, async (signal) => {
    if (asked !== wanted()) [found, showsAll] = [undefined, false];
    asked = wanted();
    const parameters = { project: page.project, path: selected(page), by_file: page.params.by === "file" };
    found = await get("/code/dependencies", parameters, signal);
    return draw();
  });

  async function refresh() {
    const isNew = asked !== wanted();
    await fill();
    if (isNew) {
      for (const pane of [canvas, side]) pane.scrollTo(0, 0);
      reveal();
    }
    if (found?.unread && canvas.isConnected && !canvas.ariaBusy) refresh();
  }

  const reveal = () => side.querySelector("li:has(.behind)")?.scrollIntoView({ block: "nearest" });
  const redraw = () => found && keepingFocus(canvas, () => put(canvas, draw()));

  const room = () => ({ width: canvas.offsetWidth, height: stacked.matches ? Infinity : canvas.offsetHeight });
  const observer = new ResizeObserver(() => {
    const { width, height } = room();
    const isOther = drawnIn && width && (width !== drawnIn.width || height !== drawnIn.height);
    if (isOther && canvas.querySelector(".diagram")) requestAnimationFrame(redraw);
  });
  observer.observe(canvas);
  page.signal.addEventListener("abort", () => observer.disconnect());

  function follow() {
    if (!found || asked !== wanted()) return refresh();
    redraw();
    reveal();
  }

  function draw() {
    const parts = found.parts.map((part) => ({ ...part, name: nameOf(part), href: addressOf(part) }));
    const byPath = new Map(parts.map((part) => [part.path, part]));
    const links = found.links.map((each) => {
      const isChosen = each.from === page.params.from && each.to === page.params.to;
      const href = changed(isChosen ? { from: "", to: "" } : { from: each.from, to: each.to });
      return { ...each, from: byPath.get(each.from), to: byPath.get(each.to), href, isChosen };
    });
    const main = links.length > LEGIBLE_LINKS ? essential(parts, links) : links;
    const drawn = showsAll ? links : links.filter((each) => each.isChosen || main.includes(each));
    const toggle = () => {
      showsAll = !showsAll;
      redraw();
    };
    const words = showsAll ? "Draw fewer" : `Draw all ${number(links.length)}`;
    const more = main.length < links.length && button(words, toggle, { key: "all" });
    keepingFocus(bar, () => put(bar, crumbs(page, found.path, TAB), more));
    keepingFocus(side, () => put(side, list(links)));
    put(
      legend,
      parts.length > 0 &&
        remarks(found, links.length - drawn.length)
          .filter(Boolean)
          .join(" "),
    );
    const progress = found.unread > 0 && notice(`Still reading ${count(found.unread, "file")}…`);
    return parts.length ? [progress, diagram(parts, drawn, links, (drawnIn = room()))] : nothing(found);
  }

  return {
    element: h(".code-panes.two.settled", h("section.card.pane.middle", bar, canvas, legend), side),
    refresh,
    follow,
  };
}

function nameOf({ path, type }) {
  if (type === "files") return path === ROOT ? "Top files" : `Files in ${lastName(path)}`;
  return `${lastName(path)}${type === "folder" ? "/" : ""}`;
}

function addressOf({ path, type }) {
  return type === "file" ? at(path) : at(path, { ...TAB, by: type === "files" ? "file" : "" });
}

function remarks({ links, leaving, parts_left_out: leftOut }, implied) {
  return [
    "An arrow points to what is imported, and counts the imports. Choose a folder to look inside.",
    implied > 0 &&
      `${count(implied, "lighter arrow")} that a longer way implies ${implied === 1 ? "is" : "are"} only in the list.`,
    links.some((each) => each.in_cycle) && "Red arrows form a cycle, which the dashed ones close.",
    leaving > 0 && `${count(leaving, "import leads", "imports lead")} out of this folder.`,
    leftOut > 0 && `${count(leftOut, "part")} with the fewest imports ${leftOut === 1 ? "is" : "are"} left out.`,
  ];
}

function nothing({ withheld, path }) {
  if (withheld) return empty("folder", "There are no files to read dependencies from", withheld.explanation);
  const up = path !== ROOT && h("a.button", { href: at(folderOf(path), TAB) }, "Go up a folder");
  return empty("graph", "There is no code here", "Dependencies are the imports between source files.", up);
}

/** All that the drawing says, and the files behind the chosen arrow. */
function list(links) {
  const cyclic = links.filter((each) => each.in_cycle).length;
  const facts = h(".facts", h("span", count(links.length, "link")), cyclic > 0 && badge(`${cyclic} in a cycle`, "bad"));
  const group = ([part, own]) =>
    h(
      "section",
      h("h3", h("a", { href: part.href, "data-key": part.path }, part.name), "imports"),
      h("ul", own.map(row)),
    );
  return [
    h("header", h(".grow", h("h2", "Dependencies"), facts)),
    !links.length && h("p.muted.small.hint", "No part of this folder imports another."),
    [...Map.groupBy(links, (each) => each.from)].map(group),
  ];
}

function row(link) {
  const { from, to, count: imports, in_cycle: isCyclic, href, isChosen } = link;
  const label = `${from.name} imports ${to.name} ${count(imports, "time")}${isCyclic ? ", in a cycle" : ""}`;
  const attributes = {
    href,
    "aria-label": label,
    "aria-expanded": `${isChosen}`,
    "data-key": `${from.path}//${to.path}`,
  };
  return h(
    "li",
    h(
      "a.symbol",
      attributes,
      h("span.clipped.grow", to.name),
      isCyclic && badge("cycle", "bad"),
      h("span.muted.small", number(imports)),
    ),
    isChosen && behind(link),
  );
}

function behind({ count: total, imports }) {
  const importer = ([path, pairs]) =>
    h(
      "li",
      fileLink(path, "importer"),
      pairs.map(([, target]) => h(".imported", "→ ", fileLink(target, path))),
    );
  return h(
    "section.behind",
    { "aria-label": "The files behind the arrow" },
    h("ul", [...Map.groupBy(imports, ([path]) => path)].map(importer)),
    total > imports.length && h("p.muted.small", `These are the first ${imports.length} of ${number(total)}.`),
  );
}
