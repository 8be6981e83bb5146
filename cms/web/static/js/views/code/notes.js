// A note or an attachment, as it stands under its line and in the inspector.

import { link } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { icon } from "../../core/icons.js";
import { time } from "../../core/parts.js";
import { prose } from "../../core/text.js";
import { actionButtons } from "../memory/actions.js";
import { statusBadge } from "../memory/entry.js";
import { clipped, kindOf } from "../memory/words.js";
import { ROOT, at } from "./places.js";

const SHOWN_CHARS = 600;

/** Seen `from` a path, it says where it is tied. `key` tells it from the same note elsewhere on the page. */
export function noteCard(note, { from, key }) {
  const keyed = (part) => ({ "data-key": `${key}-${part}-${note.id}` });
  const place = from && placeOf(note, from);
  return h(
    "article.note",
    { class: note.attached ? "info" : "violet" },
    note.text !== note.attached && h("p.prose", prose(clipped(note.text, SHOWN_CHARS))),
    note.attached && h("p.attached", icon("clip"), target(note.attached, keyed("target"))),
    h(
      ".facts",
      note.status !== "active" && h("span", { title: note.reason }, statusBadge(note)),
      h(
        "a.toned",
        { href: link("memory", { id: note.id }), ...keyed("kind") },
        note.attached ? "Attachment" : kindOf(note),
      ),
      place && h("a", { href: at(note.path, { line: note.line }), ...keyed("place") }, place),
      note.stated_by === "agent" && h("span", "by an agent"),
      time(note.time),
      !from && h("span.note-actions", actionButtons(note)),
    ),
  );
}

function placeOf({ path, line }, from) {
  if (path === from) return line && `line ${line}`;
  return path && `on ${path === ROOT ? "the project" : path}`;
}

function target(attached, attributes) {
  if (/^https?:\/\//i.test(attached)) {
    return h("a", { ...attributes, href: attached, target: "_blank", rel: "noopener noreferrer" }, attached);
  }
  const isOutside = /^([a-z]:)?[/\\]/i.test(attached);
  return isOutside ? h("span", attached) : h("a", { ...attributes, href: at(attached) }, attached);
}
