// What has happened to a folder's files lately. It is asked for again whenever the server tells of a change.

import { link } from "../../core/address.js";
import { get } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { count, number } from "../../core/format.js";
import { icon } from "../../core/icons.js";
import { empty, time } from "../../core/parts.js";
import { pagedList } from "../../core/regions.js";
import { prose } from "../../core/text.js";
import { ROOT, fileLink } from "./places.js";

// Each event's word and tone.
export const EVENTS = {
  created: ["Created", "good"],
  edited: ["Edited"],
  moved: ["Moved", "info"],
  deleted: ["Deleted", "bad"],
  leased: ["Announced", "warn"],
  approved: ["Approved", "good"],
  released: ["Finished", "good"],
  abandoned: ["Abandoned"],
};
// Each kind of entry's icon, tone and name.
const KINDS = {
  commit: ["commit", "info", "Commit"],
  session: ["agent", "violet", "An agent's edits"],
  lease: ["lock", "warn", "Announced change"],
  change: ["edit", "accent", "Seen in the folder"],
};
const APPROVAL = ["check", "good", "A person's approval"];
const NAMED_FILES = 5;

export async function feed(page, path, shown, signal) {
  const load = (paging) => get("/code/activity", { project: page.project, path, ...paging }, signal);
  const whenEmpty = () =>
    empty(
      "clock",
      "Nothing has happened here yet",
      "Commits, agents' edits and announced changes appear as they happen.",
    );
  const title = h("h2", path === ROOT ? "Activity in the project" : "Activity in this folder");
  return h(
    "section.feed",
    { "aria-label": "Activity" },
    title,
    await pagedList(load, entry, { whenEmpty, shown, size: 30 }),
  );
}

function entry(item) {
  const [name, tone, kind] = item.files[0].event === "approved" ? APPROVAL : KINDS[item.kind];
  const key = item.commit ?? item.entry ?? item.time;
  const files = item.files.slice(0, NAMED_FILES);
  const timeline = { href: link("session", { id: item.session, at: item.entry }), "data-key": key };
  return h(
    "article",
    h("span.emblem", { class: tone }, icon(name)),
    h(
      ".grow",
      h("p.prose", item.reason ? prose(item.reason) : `${count(item.count, "file")} changed`),
      h(
        ".facts",
        item.session ? h("a", timeline, kind) : h("span", kind),
        item.commit && h("span.mono", item.commit.slice(0, 7)),
        time(item.time),
      ),
      h(
        "ul.touched",
        files.map((file) => touched(file, key)),
      ),
      item.count > files.length && h("p.muted.small", `and ${number(item.count - files.length)} more`),
    ),
  );
}

function touched({ event, path, from }, key) {
  const [words, tone] = EVENTS[event];
  return h(
    "li",
    h("span.toned", { class: tone }, words),
    h("span.clipped", fileLink(path, key), from && ` from ${from}`),
  );
}
