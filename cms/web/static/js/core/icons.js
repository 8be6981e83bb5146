// Line icons, each one path on a 24 by 24 grid.

import { svg } from "./dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  agent: "M12 3l2.2 6.8L21 12l-6.8 2.2L12 21l-2.2-6.8L3 12l6.8-2.2z",
  alert: "M12 4l9.5 16h-19zM12 10v4M12 17v.1",
  back: "M19 12H5M11 6l-6 6 6 6",
  box: "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  chart: "M4 4v16h16M8 15l3.5-4.5 3 2.5L20 6",
  check: "M5 12.5l4.5 4.5L19 7.5",
  chevron: "M9 6l6 6-6 6",
  clip: "M17 8v8a5 5 0 0 1-10 0V7a3.3 3.3 0 0 1 6.6 0v8.5a1.6 1.6 0 0 1-3.2 0V8",
  clock: `${ring(12, 12, 9)}M12 7v5l3 2`,
  close: "M6 6l12 12M18 6L6 18",
  code: "M8 7l-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
  commit: `${ring(12, 12, 3.5)}M3 12h5.5M15.5 12H21`,
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  edit: "M4 20l1-4.5L16 4.5 19.5 8 8.5 19zM14 6.5l3.5 3.5",
  file: "M6 3h8l4 4v14H6zM14 3v4h4",
  folder: "M3 5h6l2 2.5h10V19H3z",
  graph: `${ring(6, 7, 2.5)}${ring(18, 6, 2.5)}${ring(13, 18, 2.5)}M8.5 6.8l7-.6M7.4 9.1l4.2 6.8M17 8.3l-3 7.4`,
  help: `${ring(12, 12, 9)}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 17v.1`,
  hidden: "M3 12c4-7 14-7 18 0c-4 7-14 7-18 0M4 20L20 4",
  home: "M4 11l8-7 8 7v9h-5.5v-6h-5v6H4z",
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  memory: "M12 3l9 5-9 5-9-5zM3 12l9 5 9-5M3 16l9 5 9-5",
  note: "M4 5h16v11h-9l-4 4v-4H4z",
  panel: "M4 5h16v14H4zM15 5v14",
  person: `${ring(12, 8, 4)}M4.5 20a7.5 6 0 0 1 15 0`,
  plus: "M12 5v14M5 12h14",
  search: `${ring(11, 11, 6.5)}M16 16l4.5 4.5`,
  terminal: "M5 7l5 5-5 5M13 18h6",
  theme: `${ring(12, 12, 8.5)}M12 3.5v17M12 8l7 0M12 12h8.5M12 16h7`,
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
};

export function icon(name) {
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
}
