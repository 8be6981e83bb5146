// Drawings of nodes and edges, by cytoscape. It is large, so it is loaded for the first of them.

import { h } from "./dom.js";

const LIBRARY = "/static/vendor/cytoscape/cytoscape.esm.min.js";
// It adds a style element, which the content policy bars, unless something has this id.
const ITS_SHEET = "__________cytoscape_stylesheet";
const COLOURS = "page panel sunken line line-strong text muted accent good bad warn info violet".split(" ");

let failures = 0; // a browser remembers a failed import by its address

function library() {
  return import(failures ? `${LIBRARY}?${failures}` : LIBRARY).catch((error) => {
    failures += 1;
    throw error;
  });
}

/**
 * Gives the cytoscape instance, or null if `signal` was aborted meanwhile; aborting it later ends the drawing.
 * `container` needs a height. `style(theme())` gives the stylesheet, and is asked again when the theme changes.
 */
export async function drawing(container, signal, style, options = {}) {
  const { default: cytoscape } = await library();
  if (signal.aborted) return null;
  if (!document.getElementById(ITS_SHEET)) document.head.append(h("meta", { id: ITS_SHEET }));
  container.style.position ||= "relative";
  const usual = { layout: { name: "preset" }, minZoom: 0.1, maxZoom: 3, boxSelectionEnabled: false };
  const cy = cytoscape({ container, style: style(theme()), ...usual, ...options });
  onTheme(() => cy.style(style(theme())), signal);
  signal.addEventListener("abort", () => cy.destroy());
  return cy;
}

/** A canvas knows no CSS variables. This has those of css/theme.css as they are now: `text`, `lineStrong`, `font`… */
export function theme() {
  const probe = document.body.appendChild(h("span", { hidden: true }));
  const resolved = (name) => {
    probe.style.color = `var(--${name})`;
    return [name.replace(/-(.)/, (_, letter) => letter.toUpperCase()), getComputedStyle(probe).color];
  };
  const colours = Object.fromEntries(COLOURS.map(resolved));
  probe.remove();
  return { ...colours, font: getComputedStyle(document.body).fontFamily.replaceAll('"', "") };
}

/** `share` of the colour `one`, and the rest of `other`. Both are as `theme` gives them. */
export function mix(one, other, share) {
  const [first, second] = [one, other].map((colour) => colour.match(/[\d.]+/g));
  return `rgb(${[0, 1, 2].map((at) => Math.round(first[at] * share + second[at] * (1 - share)))})`;
}

/** The person or the system switched between light and dark. */
function onTheme(listener, signal) {
  const observer = new MutationObserver(listener);
  observer.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  signal.addEventListener("abort", () => observer.disconnect());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", listener, { signal });
}
