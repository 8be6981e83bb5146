// The drawing: it shows a picture from the server, and answers the pointer.

import { go } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { drawing, theme } from "../../core/drawing.js";
import { count } from "../../core/format.js";
import { button } from "../../core/parts.js";
import { looks } from "./looks.js";
import { centredOn, nameOf } from "./nodes.js";
import { arrange, heightFor } from "./wings.js";

const GLIDE_MS = 260;
const MAX_NAMED = 3; // of the edges that are lit; more labels would cover each other
const narrow = matchMedia("(max-width: 1000px)");
const still = matchMedia("(prefers-reduced-motion: reduce)");

export function canvas(signal) {
  const surface = h(".surface", { role: "img" });
  const reset = button("Fit", () => frame(), { look: "fit" });
  const element = h(".canvas", surface, reset);
  let cy, ready, picture, arranged, room;

  async function start() {
    const pixelRatio = Math.max(devicePixelRatio, 2); // at 1, its labels blur
    const options = { autoungrabify: true, autounselectify: true, minZoom: 0.4, pixelRatio };
    cy = await drawing(surface, signal, looks, options);
    cy?.on("tap", "node.thing", ({ target }) => target.id() !== "kind:rest" && go(centredOn(target.data("node"))));
    cy?.on("mouseover", "node.thing", ({ target }) => light(target.id()));
    cy?.on("mouseout", "node.thing", () => light());
    cy?.on("dragpan scrollzoom pinchzoom", () => (reset.hidden = false));
    const observer = new ResizeObserver(() => {
      if (!picture || signal.aborted) return;
      if (room?.width === surface.clientWidth && room.height === surface.clientHeight) return;
      lay();
      frame();
    });
    observer.observe(surface);
    signal.addEventListener("abort", () => observer.disconnect());
  }

  /** A refresh of the same picture keeps the person's zoom. */
  async function show(next) {
    await (ready ??= start());
    if (signal.aborted) return;
    if (JSON.stringify([picture?.nodes, picture?.edges]) === JSON.stringify([next.nodes, next.edges])) return;
    const isSame = picture && picture.centre?.id === next.centre?.id;
    picture = next;
    const what = `${count(next.nodes.length, "node")} and ${count(next.edges.length, "link")}`;
    surface.setAttribute("aria-label", `A drawing of ${what}. The panel beside it lists them.`);
    lay(!still.matches);
    if (!isSame || reset.hidden) frame();
  }

  /** What stays glides to its new place. */
  function lay(glides = false) {
    // On a narrow page it grows instead of shrinking, and a finger scrolls the page.
    surface.style.height = narrow.matches ? `${Math.max(heightFor(picture), 320)}px` : "";
    cy.userPanningEnabled(!narrow.matches).userZoomingEnabled(!narrow.matches);
    room = { width: surface.clientWidth || 1, height: surface.clientHeight || 1 };
    arranged = arrange(picture, room, theme().font);
    const before = new Map(cy.nodes().map((node) => [node.id(), { ...node.position() }]));
    cy.resize();
    cy.batch(() => {
      cy.elements().stop(true).remove();
      cy.add(arranged.elements);
    });
    light();
    for (const node of glides ? cy.nodes() : []) {
      const [from, to] = [before.get(node.id()), { ...node.position() }];
      if (!from || (from.x === to.x && from.y === to.y)) continue;
      node.position(from).animate({ position: to }, { duration: GLIDE_MS, easing: "ease-out-cubic" });
    }
  }

  function frame() {
    const { zoom, shift } = arranged;
    cy.viewport({ zoom, pan: { x: room.width / 2 + shift * zoom, y: room.height / 2 } });
    reset.hidden = true;
  }

  /** One node and its links stand out. Without an id, all are alike again. */
  function light(id) {
    if (!cy || signal.aborted) return;
    const node = cy.getElementById(id ?? "");
    const edges = node.connectedEdges(".link");
    surface.title = node.length ? nameOf(node.data("node")) : "";
    surface.classList.toggle("pointing", node.length > 0);
    cy.batch(() => {
      cy.elements().removeClass("faded lit named");
      if (!node.length) return;
      cy.elements(".thing, .link").not(edges.connectedNodes().union(edges).union(node)).addClass("faded");
      edges.addClass(edges.length > MAX_NAMED ? "lit" : "lit named");
    });
  }

  reset.hidden = true;
  return { element, show, light };
}
