// A memory or an instinct as one entry of a list. It needs none of this view's styles.

import { link } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { count, lastName } from "../../core/format.js";
import { badge, meter, time } from "../../core/parts.js";
import { projectName } from "../../core/projects.js";
import { prose } from "../../core/text.js";
import { clipped, isDone, isInstinct, isPutAside, kindOf, standing, verdictOn, why } from "./words.js";

const LISTED_CHARS = 200;

/** Options: `href`; `withProject` and `withPlace` name those; `withReason` says why it has its status. */
export function memoryEntry(item, { href, withProject, withPlace = true, withReason } = {}) {
  const line = item.line ? `:${item.line}` : "";
  return h(
    "a.entry",
    { href: href ?? link("memory", { id: item.id }), "data-key": item.id },
    h(".prose", wording(item, clipped(item.text.replace(/\s+/g, " "), LISTED_CHARS))),
    withReason && h(".small.toned.prose", { class: standing(item)[1] }, prose(why(item) ?? "")),
    h(
      ".facts",
      item.status !== "active" && statusBadge(item),
      isInstinct(item) && meter(item.confidence, "Confidence"),
      h("span", kindOf(item)),
      withPlace && item.path && h("span", { title: item.path }, `on ${lastName(item.path)}${line}`),
      isInstinct(item) && item.status === "active" && h("span", count(item.sessions, "session")),
      item.stated_by === "agent" && h("span", "by an agent"),
      withProject && h("span", item.project ? projectName(item.project) : "Every project"),
      time(item.time),
    ),
  );
}

export const statusBadge = (item) => h("span.badges", badge(...standing(item)), badge(verdictOn(item), "bad"));

/** What has been put aside is struck through. */
export function wording(item, text = item.text) {
  return isPutAside(item) && !isDone(item) ? h("s.muted", prose(text)) : prose(text);
}
