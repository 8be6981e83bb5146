// A learned document with its passages, or one passage between its neighbours.

import { h } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { markdown } from "../../core/markdown.js";
import { badge, time } from "../../core/parts.js";
import { projectName } from "../../core/projects.js";
import { codeLink, opener, rows, section } from "./sections.js";
import { clipped } from "./words.js";

export function documentDetail(item, tools, actions, more) {
  const isWhole = item.kind === "document";
  const isInProject = item.project && !/^([a-z]:)?[/\\~]/i.test(item.path);
  const about = [
    isInProject ? codeLink(item) : h("span.mono", item.path),
    item.page && h("span", `Page ${item.page}`),
    h("span", item.project ? projectName(item.project) : "Every project"),
    isWhole ? h("span", count(item.chunks, "passage")) : opener({ id: item.document }, "The whole document"),
    item.memory && opener({ id: item.memory }, "Its attachment"),
    time(item.time),
  ];
  return [
    h(
      "header.stack",
      h(".row", badge(isWhole ? "document" : "passage", "info"), h("span.grow"), tools),
      h("h2.prose", (!isWhole && item.heading?.replaceAll(" > ", " › ")) || item.title),
      h(".facts", about),
    ),
    isWhole
      ? section("Contents", item.contents.length > 0 && [rows(item.contents, passage), more])
      : [markdown(item.text), section("Around it", rows([...item.before, ...item.after], passage))],
    actions,
  ];
}

function passage(chunk) {
  const place = h("span.muted.small", chunk.page ? `Page ${chunk.page}` : `Line ${chunk.line ?? 1}`);
  const start = clipped(chunk.text.replace(/\s+/g, " "), 160);
  const title = chunk.heading?.split(" > ").at(-1);
  return [place, [opener(chunk, title ?? start), title && h(".muted.small", start)]];
}
