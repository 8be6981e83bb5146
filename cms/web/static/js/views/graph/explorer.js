// One project's graph: the drawing, its filters, the find box and the panel.

import { changed, go } from "../../core/address.js";
import { get } from "../../core/api.js";
import { h, keepingFocus, put } from "../../core/dom.js";
import { icon } from "../../core/icons.js";
import { empty } from "../../core/parts.js";
import { projectName, projects } from "../../core/projects.js";
import { region } from "../../core/regions.js";
import { canvas } from "./canvas.js";
import { TYPES, centredOn, isCluster, isCode, nameOf } from "./nodes.js";
import { matches, relations } from "./panel.js";

const USUAL_ROWS = 20;
const TYPING_MS = 120;

export function explorer(page, signal) {
  const drawn = canvas(signal);
  const [trail, steps, legend, blank] = [h("nav.trail", { "aria-label": "Where you are" }), h(".steps"), h(".legend"), h(".blank")];
  const point = ({ target }) => drawn.light(target.closest("[data-node]")?.dataset.node);
  const lists = h(".lists", { onpointerover: point, onfocusin: point, onpointerleave: () => drawn.light() });
  const found = h(".lists", { hidden: true, onclick: ({ target }) => target.closest("a") && stopFinding() });
  const box = h("input", { type: "search", maxlength: 200, placeholder: "Find a file, symbol or memory", "aria-label": "Find in the graph" });
  const lengths = new Map();
  let hasMoved = false;
  let typing;

  const refresh = region(lists, signal, async (asking) => {
    const { path, around, depth } = page.params;
    const limit = Math.max(USUAL_ROWS, ...lengths.values());
    frame(null);
    const picture = await get("/graph", { project: page.project, path, around, depth, hide: hidden().join(), limit }, asking)
      .catch(async (error) => {
        if (!asking.aborted) await draw({ nodes: [], edges: [] }, null);
        throw error;
      });
    // An id leads to its own project.
    if (picture.project && around && picture.project !== page.project) go(changed({ project: picture.project }), { replace: true });
    await draw(picture, !picture.nodes.length && nothing(picture));
    const hasTree = projects.all.some((each) => each.path === picture.project && each.on_disk);
    return picture.nodes.length || picture.centre ? relations(picture, { hasTree, lengths, onMore: refresh }) : [];
  });

  async function draw(picture, instead) {
    await drawn.show(picture);
    put(blank, instead);
    frame(picture);
  }

  const hidden = () => (page.params.hide ?? "").split(",").filter((type) => Object.hasOwn(TYPES, type));

  /** The controls follow the address at once, and the trail when the picture has come. */
  function frame(picture) {
    keepingFocus(legend, () => put(legend, Object.keys(TYPES).map((type) => filter(type, hidden()))));
    if (!picture) return;
    const isSingle = picture.centre && !isCluster(picture.centre);
    keepingFocus(steps, () => put(steps, picture.truncated && h("span.muted.small", "The closest are drawn"), isSingle && depths(page.params.depth)));
    put(trail, crumbs(picture.centre, page.project));
  }

  function nothing({ centre }) {
    if (hidden().length) return empty("graph", "Nothing to draw", "Switch some kinds on again below.");
    if (centre) return empty("graph", "Nothing is in it now", "Go back to the whole project above.");
    const advice = "It grows as sessions edit files and run commands. You can also state something: `cms remember \"…\"`.";
    return empty("graph", "This project has no graph yet", advice);
  }

  const find = region(found, signal, async (asking) => {
    const q = box.value.trim();
    return matches((await get("/graph/find", { project: page.project, q }, asking)).items, q);
  });

  function stopFinding() {
    box.value = "";
    onTyping();
  }

  function onTyping() {
    const isFinding = box.value.trim() !== "";
    [lists.hidden, found.hidden] = [isFinding, !isFinding];
    clearTimeout(typing);
    if (isFinding) typing = setTimeout(find, TYPING_MS);
    else put(found);
  }

  box.oninput = onTyping;
  box.onkeydown = async ({ key }) => {
    if (key !== "Enter" || !box.value.trim()) return;
    clearTimeout(typing);
    await find();
    found.querySelector("a")?.click();
  };

  let centre = [page.params.path, page.params.around].join();
  async function onParams() {
    const next = [page.params.path, page.params.around].join();
    [hasMoved, centre] = [next !== centre, next];
    if (hasMoved) lengths.clear();
    await refresh();
    if (!hasMoved) return;
    lists.scrollTop = 0;
    // The link that was followed is gone, so the keyboard goes on from the new centre.
    if (document.activeElement === document.body) lists.querySelector("h2, a")?.focus({ preventScroll: true });
  }

  const element = h(
    ".explorer",
    h(".card.stage", h(".bar", trail, steps), h(".room", drawn.element, blank), legend),
    h("aside.card.side", { "aria-label": "Relations" }, h(".find", box), lists, found),
  );
  refresh();
  return { element, refresh, onParams };
}

/** A key to the colours, and a switch for each. */
function filter(type, hidden) {
  const isOn = !hidden.includes(type);
  const hide = (isOn ? [...hidden, type] : hidden.filter((each) => each !== type)).join();
  const attributes = { type: "button", class: TYPES[type].tone, "aria-pressed": `${isOn}`, "data-key": type };
  const onclick = () => go(changed({ hide }), { replace: true });
  return h("button.key", { ...attributes, onclick }, icon(TYPES[type].icon), TYPES[type].plural);
}

function depths(chosen) {
  const option = (words, depth) =>
    h("a", { href: changed({ depth }), "aria-current": (chosen === "2") === (depth === 2) && "true", "data-key": words }, words);
  return h("nav.switch", { "aria-label": "How far to look" }, option("1 step"), option("2 steps", 2));
}

function crumbs(centre, project) {
  const names = centre && isCode(centre) && centre.path && centre.path !== "." ? centre.path.split("/") : [];
  const isLastAFile = centre?.type !== "folder";
  const places = names.map((name, at) => {
    const type = isLastAFile && at === names.length - 1 ? "file" : "folder";
    return [name, { type, path: names.slice(0, at + 1).join("/") }];
  });
  const own = centre && (centre.type === "symbol" || !names.length) ? [[nameOf(centre).replaceAll("`", ""), centre]] : [];
  const all = [[project ? projectName(project) : "All projects", null], ...places, ...own];
  return all.map(([words, node], at) =>
    at === all.length - 1 ? h("strong.clipped", words) : [h("a.clipped", { href: centredOn(node) }, words), icon("chevron")],
  );
}
