// One project's graph: the drawing, with its controls and its panel.

import { changed, go } from "../../core/address.js";
import { get } from "../../core/api.js";
import { h, keepingFocus, put } from "../../core/dom.js";
import { isFocusFree } from "../../core/focus.js";
import { count } from "../../core/format.js";
import { empty } from "../../core/parts.js";
import { region } from "../../core/regions.js";
import { canvas } from "./canvas.js";
import { depths, filters, hiddenTypes, trailTo } from "./controls.js";
import { finder } from "./finder.js";
import { centredOn, isCluster } from "./nodes.js";
import { relations } from "./panel.js";

const USUAL_ROWS = 20;

export function explorer(page, signal) {
  const drawn = canvas(signal);
  const [bar, blank] = [h(".bar"), h(".blank")];
  const legend = h(".legend", { role: "group", "aria-label": "What to show" });
  const point = ({ target }) => drawn.light(target.closest("[data-node]")?.dataset.node);
  const unpoint = () => drawn.light();
  const lists = h(".lists", { onpointerover: point, onfocusin: point, onpointerleave: unpoint, onfocusout: unpoint });
  const finding = finder(page, signal, lists);
  const lengths = new Map();
  const centreAsked = () => JSON.stringify([page.params.path, page.params.around]);
  let centreShown = centreAsked();

  const load = region(lists, signal, async (asking) => {
    const { path, around } = page.params;
    const [hidden, isDeep] = [hiddenTypes(page.params), page.params.depth === "2"];
    keepingFocus(legend, () => put(legend, filters(hidden)));
    const limit = Math.max(USUAL_ROWS, ...lengths.values());
    const wanted = { project: page.project, path, around, depth: isDeep ? 2 : 1, hide: hidden.join(), limit };
    const picture = await get("/graph", wanted, asking).catch((error) => {
      if (![404, 409, 422].includes(error.status)) throw error;
      return { nodes: [], edges: [], refusal: error.message };
    });
    if (around && picture.project && picture.project !== page.project) {
      go(changed({ project: picture.project }), { replace: true }); // an id leads to its own project
    }
    await drawn.show(picture);
    if (picture.unread) setTimeout(() => asking.aborted || signal.aborted || load()); // imports come in turns
    put(blank, !picture.nodes.length && nothing(picture, page.params));
    keepingFocus(bar, () => put(bar, barFor(picture, page.project, isDeep)));
    const hasTree = !picture.withheld;
    return picture.nodes.length > 0 && relations(picture, { hasTree, hidden, lengths, onMore: load });
  });

  async function onParams() {
    const hasMoved = centreShown !== centreAsked();
    centreShown = centreAsked();
    if (hasMoved) lengths.clear();
    await load();
    if (!hasMoved) return;
    lists.scrollTop = 0;
    // The link that was followed is gone, so the keyboard goes on from the new centre.
    if (isFocusFree()) lists.querySelector("header")?.focus({ preventScroll: true });
  }

  const element = h(
    ".explorer",
    h(".card.stage", bar, h(".room", drawn.element, blank), legend),
    h("aside.card.side", { "aria-label": "Relations" }, h(".find", finding.box), lists, finding.found),
  );
  load();
  return { element, onParams, refresh: () => Promise.all([load(), finding.refresh()]) };
}

function barFor({ centre, truncated, unread }, project, isDeep) {
  const remark = unread ? `Still reading ${count(unread, "file")}…` : truncated && "The strongest links are drawn";
  return [
    h("nav.trail", { "aria-label": "Where you are" }, trailTo(centre, project)),
    remark && h("span.cut.muted.small", remark),
    centre && !isCluster(centre) && depths(isDeep),
  ];
}

function nothing({ centre, refusal }, params) {
  const back = (params.path || params.around) && h("a.button", { href: centredOn(null) }, "Show the whole project");
  if (refusal) return empty("graph", "There is nothing to draw", refusal, back);
  if (hiddenTypes(params).length) return empty("graph", "All of it is hidden", "Switch some kinds on again below.");
  if (centre) return empty("graph", "Nothing is in it now", "", back);
  const advice = "It grows as sessions edit files and run commands, and with each `cms remember`.";
  return empty("graph", "This project has no graph yet", advice);
}
