// Telemetry: whether the hook is quick, quiet and of use.

import { changed } from "../../core/address.js";
import { get } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { count, number, percent } from "../../core/format.js";
import { empty, figure, heading, tabs } from "../../core/parts.js";
import { region } from "../../core/regions.js";
import { chart } from "./chart.js";
import { failures } from "./failures.js";

const SPANS = { 1: "Hour", 24: "Day", 168: "Week", 720: "Month", 4320: "Half year" };
const USUAL_HOURS = "168";
const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;
const milliseconds = (value) => `${Math.round(value)} ms`;

export const KEYS = { "Arrow left, right": "Read one period of the focused chart" };

export default function telemetry(page) {
  const [figures, repeated, shown] = [h(".stack.wide"), h(".card"), {}];
  const refresh = region(figures, page.signal, async (signal) => {
    const hours = page.params.hours ?? USUAL_HOURS;
    const asked = { hours, project: page.project, utc_offset: -new Date().getTimezoneOffset() };
    const found = await get("/telemetry", asked, signal);
    const spans = Object.entries(SPANS).map(([n, label]) => ({ label, href: changed({ hours: n }), current: n === hours }));
    return [tabs("Span of time", spans), found.requests ? [totals(found), charts(found)] : await nothing(page.project, signal)];
  });
  const refreshFailures = region(repeated, page.signal, (signal) => failures(page.project, signal, shown));
  page.onParams(refresh);
  page.onChange(["telemetry", "history"], refresh);
  page.onChange(["history"], refreshFailures);
  refresh().then(refreshFailures);
  const title = heading("Telemetry", "How fast the hook answers, how often it speaks, and what comes of it.");
  return h(".column.telemetry", title, figures, h("h2", "Most repeated failures"), repeated);
}

async function nothing(project, signal) {
  const { clients } = await get("/overview", { project }, signal);
  const advice = clients.length
    ? "The hooks are installed, so your agent's next prompt or session is counted here. No text is logged."
    : "Each prompt and session start is counted here once `cms install` has added the hooks. No text is logged.";
  return h(".card", empty("chart", "The hook has not run in this time", advice));
}

function totals(found) {
  const judged = found.used + found.ignored;
  const late = found.timeouts ? `${number(found.timeouts)} over the budget` : "all within the budget";
  return h(
    ".figures",
    figure("Median latency", milliseconds(found.p50_ms), { note: `p99 ${milliseconds(found.p99_ms)}; ${late}` }),
    figure("Hit rate", percent(found.hit_rate), { note: `of ${count(found.requests, "request")}` }),
    figure("Share used", judged ? percent(found.used_share) : "–", { note: judged ? `of ${count(judged, "line")}` : "nothing to judge yet" }),
    figure("Characters spent", compact(found.chars), { note: `${number(Math.round(found.chars / found.requests))} for each request` }),
  );
}

function charts({ periods, period_minutes: minutes, budget_ms: budget }) {
  const day = minutes >= 60 && { month: "short", day: "numeric" };
  const hour = minutes < 24 * 60 && { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
  const shared = { periods, when: ({ time }) => new Date(time).toLocaleString("en", { ...day, ...hour }), kind: "bars" };
  const of = (label, tone, name) => ({ label, tone, value: (period) => (period.requests ? period[name] : null) });
  const usedShare = ({ used, ignored }) => (used + ignored ? used / (used + ignored) : null);
  return h(
    ".charts",
    chart({
      ...shared,
      title: "Latency",
      about: "From the start of the hook's process to its answer.",
      kind: "lines",
      series: [of("p50", "accent", "p50_ms"), of("p90", "info", "p90_ms"), of("p99", "violet", "p99_ms")],
      format: milliseconds,
      limit: { value: budget, label: `${budget} ms budget` },
    }),
    chart({
      ...shared,
      title: "Hit rate",
      about: "Requests that got an answer.",
      series: [of("answered", "accent", "hit_rate")],
      format: percent,
      top: 1,
    }),
    chart({
      ...shared,
      title: "Share used",
      about: "Lines that the agent acted on.",
      series: [{ label: "used", tone: "good", value: usedShare }],
      format: percent,
      top: 1,
      whenEmpty: "No line has named a command or a file yet.",
    }),
    chart({
      ...shared,
      title: "Characters spent",
      about: "Added to the agent's context.",
      series: [of("characters", "info", "chars")],
      format: compact,
    }),
  );
}
