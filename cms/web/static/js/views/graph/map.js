// All projects' memory from afar.

import { get } from "../../core/api.js";
import { h, keepingFocus, put, svg } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { empty } from "../../core/parts.js";
import { region } from "../../core/regions.js";
import { details, discsOf, flower, shareLine, swatches } from "./discs.js";
import { laidOut } from "./packing.js";

export function map(page, signal) {
  const [field, legend, tip] = [h(".field"), h(".legend"), h(".card.tip", { hidden: true })];
  let atlas, layout, width;

  const refresh = region(field, signal, async (asking) => {
    atlas = await get("/graph/map", {}, asking);
    return render();
  });

  function render() {
    const { discs, perDot } = discsOf(atlas);
    tip.hidden = true;
    put(legend, discs.length > 0 && [swatches(discs), h("span.note.muted", notes(atlas, perDot))]);
    if (!discs.length) {
      return empty("graph", "There is nothing to map yet", "Projects appear once `cms sync` has read their sessions.");
    }
    width = field.clientWidth;
    layout = laidOut(discs, { width, height: field.clientHeight }, layout);
    const lines = atlas.shares.map((share) => shareLine(share, discs));
    const flowers = discs.map((disc) => {
      const [enter, leave] = [({ currentTarget }) => point(disc, currentTarget), () => point()];
      const listeners = { onpointerenter: enter, onfocusin: enter, onpointerleave: leave, onfocusout: leave };
      return flower(disc, layout.spacing, { class: disc.key === page.project && "chosen", ...listeners });
    });

    /** The projects that share something with it stand out. */
    function point(disc, element) {
      const shares = atlas.shares.filter((share) => share.projects.includes(disc?.key));
      const partners = new Set(shares.flatMap((share) => share.projects));
      lines.forEach((line, at) => line.classList.toggle("lit", shares.includes(atlas.shares[at])));
      flowers.forEach((each) => each.classList.toggle("faded", partners.size > 0 && !partners.has(each.dataset.key)));
      tip.hidden = !disc;
      if (disc) beside(put(tip, details(disc, shares)), element);
    }

    return svg("svg", { viewBox: layout.box.join(" "), role: "group", "aria-label": "Projects" }, lines, flowers);
  }

  const observer = new ResizeObserver(() => {
    // A scroll bar that comes and goes is no reason to start again.
    if (!layout || signal.aborted || Math.abs(width - field.clientWidth) < 40) return;
    layout = undefined;
    requestAnimationFrame(() => keepingFocus(field, () => put(field, render())));
  });
  observer.observe(field);
  signal.addEventListener("abort", () => observer.disconnect());
  refresh();
  return { element: h(".card.stage.map", h(".room", field, tip), legend), refresh };
}

function notes({ more, shares }, perDot) {
  const all = [
    perDot > 1 && `A dot stands for up to ${perDot}.`,
    shares.length > 0 && "A line joins projects that run the same program.",
    more > 0 && `Not drawn: ${count(more, "smaller project")}.`,
  ];
  return all.filter(Boolean).join(" ");
}

function beside(tip, element) {
  const [room, disc] = [tip.parentElement, element].map((each) => each.getBoundingClientRect());
  const fitsRight = disc.right + tip.offsetWidth + 16 < room.right;
  const left = fitsRight ? disc.right + 8 : disc.left - tip.offsetWidth - 8;
  const top = Math.min(disc.top, room.bottom - tip.offsetHeight - 8);
  Object.assign(tip.style, { left: `${Math.max(left - room.left, 8)}px`, top: `${Math.max(top - room.top, 8)}px` });
}
