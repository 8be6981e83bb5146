// The chosen file's text, or why it is not shown.

import { changed, go } from "../../core/address.js";
import { get } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { empty, notice } from "../../core/parts.js";
import { annotate } from "./annotate.js";
import { listing } from "./listing.js";
import { at } from "./places.js";

const REMAINS = "Its notes and history are still in the inspector.";
const WITHHELD = {
  away: ["folder", "The source is not on this machine", "The inspector has what sessions and notes say of this file."],
  deleted: ["trash", "This file was deleted", REMAINS],
  moved: ["file", "This file was moved", "Its notes and history have gone with it."],
  missing: ["help", "There is no such file", "Choose one from the tree."],
  binary: ["file", "This is a binary file", "It has no lines to show. Notes and rules work all the same."],
  huge: ["file", "This file is too large to show"],
  excluded: ["hidden", "This file is excluded", "A rule keeps agents from reading it, so it is not shown here either."],
};

export function sourcePane(page, scroller) {
  let last = {}; // the listing, and what it was made from

  async function render(about, signal) {
    const source = await get("/code/source", { project: page.project, path: about.path }, signal);
    if (source.withheld) return explanation(source.withheld);
    if (!source.lines.length) return empty("file", "This file is empty");
    const notes = [...about.notes, ...about.attachments].filter((note) => note.line && note.path === about.path);
    const made = JSON.stringify([source, notes, about.rules]);
    if (made === last.made && last.element.isConnected) return last.element;
    const kept = last.path === about.path && last.element.isConnected ? last.kept : {};
    const onLine = (line) => {
      kept.followed = line; // it is in sight already
      go(changed({ line }), { replace: true });
      return annotate(about, line, source.lines[line - 1].map(([, text]) => text).join(""));
    };
    last.lines?.end();
    const lines = listing(source.lines, notes, { scroller, kept, onLine });
    const element = h(
      ".source",
      source.redacted && notice("Secrets in this file are shown as [REDACTED]."),
      lines.element,
    );
    last = { path: about.path, made, kept, lines, element };
    return element;
  }

  return { render, follow: () => last.element?.isConnected && last.lines.follow(Number(page.params.line) || 0) };
}

function explanation({ cause, explanation, moved_to }) {
  const [name, title, advice = explanation] = WITHHELD[cause] ?? ["hidden", "This file is not shown"];
  return empty(name, title, advice, moved_to && h("a.button", { href: at(moved_to) }, `Open ${moved_to}`));
}
