// The drawing's stylesheet.

import { mix } from "../../core/drawing.js";
import { icon } from "../../core/icons.js";
import { BAND, LABEL_SIZE } from "./wings.js";

export function looks(theme) {
  const tone = (element) => theme[element.data("tone")];
  const tint = (element) => mix(tone(element), theme.panel, 0.13);
  const backed = { "text-background-color": theme.panel, "text-background-opacity": 1, "text-background-padding": 3 };
  const rules = {
    core: { "active-bg-opacity": 0 },
    node: {
      width: "data(size)",
      height: "data(size)",
      label: "data(label)",
      color: theme.text,
      "background-color": tone,
      "font-family": theme.font,
      "font-size": LABEL_SIZE,
      "text-valign": "center",
      "text-margin-x": "data(offset)",
      "text-events": "yes",
      "overlay-opacity": 0,
    },
    "node.left": { "text-halign": "left" },
    "node.right": { "text-halign": "right" },
    "node.symbol": { shape: "diamond", width: 12, height: 12 },
    "node.far": { "background-color": theme.panel, "border-width": 1.5, "border-color": tone, color: theme.muted },
    "node.aside": { "background-opacity": 0.35, color: theme.muted, "font-style": "italic" },
    "node.caption": {
      events: "no",
      color: tone,
      "font-weight": 600,
      "background-opacity": 0,
      "background-image": (node) => picture(node.data("icon"), tone(node)),
      "background-fit": "contain",
      "background-clip": "none",
    },
    "node.lone, node.middle": {
      "font-weight": 600,
      "background-image": (node) => picture(node.data("icon"), theme.panel),
      "background-width": "56%",
      "background-height": "56%",
    },
    "node.middle": {
      ...backed,
      "text-valign": "bottom",
      "text-margin-y": 12,
      "outline-width": 6,
      "outline-color": tint,
    },
    edge: { events: "no", "overlay-opacity": 0 },
    "edge.band": { width: BAND, "line-color": tint, "line-cap": "round", "curve-style": "haystack", "z-index": 0 },
    "edge.link": {
      width: "data(width)",
      "curve-style": "unbundled-bezier",
      "edge-distances": "node-position",
      // From middle to middle: cytoscape drops an edge if it finds no point at which that leaves its node.
      "source-endpoint": "inside-to-node",
      "target-endpoint": "inside-to-node",
      "control-point-weights": (edge) => edge.data("along"),
      "control-point-distances": (edge) => edge.data("across"),
      "line-fill": "linear-gradient",
      "line-gradient-stop-colors": (edge) => edge.data("tones").map((name) => theme[name]),
      "line-opacity": 0.36,
      "z-index": 1,
    },
    "edge.far": { "line-opacity": 0.16 },
    "node.faded": { "text-opacity": 0.4, "background-opacity": 0.4 },
    "edge.faded": { "line-opacity": 0.06 },
    "edge.lit": { "line-opacity": 0.9, "z-index": 2 },
    "edge.named": { ...backed, label: "data(words)", color: theme.muted, "font-family": theme.font, "font-size": 11 },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}

/** One of the page's icons, as an image that a canvas can draw. */
function picture(name, colour) {
  const drawn = icon(name);
  const pen = { stroke: colour, "stroke-width": 2, "stroke-linejoin": "round", "stroke-linecap": "round" };
  const attributes = { width: 48, height: 48, fill: "none", ...pen };
  for (const [attribute, value] of Object.entries(attributes)) drawn.setAttribute(attribute, value);
  return `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(drawn))}`;
}
