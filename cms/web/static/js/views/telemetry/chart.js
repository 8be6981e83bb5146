// A chart over periods of time. It is drawn in percentages, so it fits any width without a redraw.

import { h, put, svg } from "../../core/dom.js";

const TICKS = 4;

/**
 * Each of `series` is `{ label, tone, value(period) }`; null stands for no data.
 * `kind` is "bars" or "lines", `format` words a value, and `limit` is `{ value, label }`.
 */
export function chart({ title, about, periods, when, series, kind, format, top, limit, whenEmpty }) {
  const values = series.map(({ value }) => periods.map(value));
  const known = values.flat().filter((value) => value !== null);
  const ceiling = top ?? rounded(Math.max(...known, 1.15 * (limit?.value ?? 0), 1));
  const x = (at) => `${(100 * (at + 0.5)) / periods.length}%`;
  const y = (value) => `${100 - (100 * value) / ceiling}%`;
  const level = (value, look) => svg("line", { class: look, x1: 0, x2: "100%", y1: y(value), y2: y(value) });
  const ticks = Array.from({ length: TICKS + 1 }, (_, step) => (ceiling * step) / TICKS);
  const draw = kind === "bars" ? bars : line;
  const cursor = svg("rect.cursor", { height: "100%", width: `${100 / periods.length}%`, visibility: "hidden" });
  const drawing = svg(
    "svg",
    { "aria-hidden": "true" },
    cursor,
    ticks.map((tick) => [level(tick, "grid"), svg("text.tick", { x: -8, y: y(tick), dy: 4 }, format(tick))]),
    limit && [level(limit.value, "limit"), svg("text.limit", { x: 4, y: y(limit.value), dy: -6 }, limit.label)],
    series.map(({ tone }, at) => svg("g", { class: tone }, draw(values[at], x, y))),
  );
  const reading = h("p.muted.small", { "aria-live": "polite" }, about);
  const wordsFor = (at) => {
    const said = series.map(({ label }, n) => values[n][at] !== null && `${label} ${format(values[n][at])}`);
    return `${when(periods[at])}: ${said.filter(Boolean).join(", ") || "nothing"}`;
  };
  const plot = readable(h(".plot", { role: "group", "aria-label": title, "data-key": title }, drawing), periods.length, (at) => {
    cursor.setAttribute("visibility", at === null ? "hidden" : "visible");
    cursor.setAttribute("x", x((at ?? 0) - 0.5));
    put(reading, at === null ? about : wordsFor(at));
  });
  const legend = series.length > 1 && series.map(({ label, tone }) => h("span.key", { class: tone }, label));
  const dates = [periods[0], periods[periods.length >> 1], periods.at(-1)].map((period) => h("span", when(period)));
  return h(
    "section.card.padded.chart",
    h(".row", h("h2.grow", title), legend),
    reading,
    known.length ? [plot, h(".dates", dates)] : h("p.nothing.muted", whenEmpty),
  );
}

/** The pointer and the arrow keys choose a period. */
function readable(plot, count, show) {
  let chosen = count - 1;
  const choose = (at) => show((chosen = Math.max(0, Math.min(count - 1, at))));
  return Object.assign(plot, {
    tabIndex: 0,
    onpointermove: ({ clientX }) => {
      const { left, width } = plot.getBoundingClientRect();
      choose(Math.floor((count * (clientX - left)) / width));
    },
    onkeydown: ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (step) choose(chosen + step);
    },
    onfocus: () => choose(chosen),
    onpointerleave: () => show(null),
    onblur: () => show(null),
  });
}

function bars(values, x, y) {
  const width = `${70 / values.length}%`;
  const bar = (value, at) => svg("rect", { x: x(at - 0.35), y: y(value), width, height: `${100 - parseFloat(y(value))}%`, rx: 2 });
  return values.map((value, at) => value !== null && bar(value, at));
}

/** It passes over the periods without data, and has a dot where there is some. */
function line(values, x, y) {
  const points = values.map((value, at) => value !== null && [x(at), y(value)]).filter(Boolean);
  return points.map(([x2, y2], at) => {
    const [x1, y1] = points[at - 1] ?? [x2, y2];
    return [svg("line", { x1, y1, x2, y2 }), svg("circle", { cx: x2, cy: y2, r: 2.5 })];
  });
}

/** The least number from there up whose ticks are round. */
function rounded(value) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value / TICKS, 1)));
  return TICKS * unit * [1, 2, 3, 4, 5, 6, 8, 10].find((step) => TICKS * unit * step >= value);
}
