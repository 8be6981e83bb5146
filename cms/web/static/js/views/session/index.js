// A session's timeline, opened at its start or at one entry.

import { changed, link } from "../../core/address.js";
import { h, keepingFocus, put } from "../../core/dom.js";
import { icon } from "../../core/icons.js";
import { button, empty, notice, tabs } from "../../core/parts.js";
import { titleOf } from "../search/entries.js";
import { summary } from "./summary.js";
import { timeline } from "./timeline.js";

const FILTERS = {
  all: "Everything",
  conversation: "Conversation",
  prompts: "Prompts",
  commands: "Commands",
  failures: "Failures",
  edits: "Edits",
  injections: "From cms",
};

export const KEYS = { Enter: "Open or close an entry's fold" };

export default function session(page) {
  const [title, menu, aside, remark] = [h("h1.grow.clipped"), h(".menu"), h("aside"), h("div")];
  const fault = h("div", { role: "alert" });
  const story = timeline(page, { onAnswer, onFault });
  const jumps = [
    button("Go to the start", story.toStart, { look: "quiet start", icon: "chevron" }),
    button("Go to the end", story.toEnd, { look: "quiet end", icon: "chevron" }),
  ];
  const top = h("header.top", { hidden: true }, h(".row", backButton(), title, jumps), menu);
  let drawn;

  function onAnswer({ session: about, counts, at }, wanted) {
    put(fault);
    if (wanted.at) put(remark, !at && wanted.at !== about.id && notice("That entry is no longer in this session."));
    const now = JSON.stringify([about, counts, page.params]);
    if (now === drawn) return;
    drawn = now;
    top.hidden = false;
    title.textContent = title.title = titleOf(about);
    document.title = `${titleOf(about).slice(0, 60)} · cms`;
    const chosen = page.params.only ?? "all";
    const tab = ([name, label]) => ({
      label,
      href: changed({ id: about.id, only: name !== "all" && name }),
      current: name === chosen,
      count: name === "all" || name === "conversation" ? 0 : counts[name],
    });
    const offered = Object.entries(FILTERS).filter(([name]) => counts[name] || name === chosen);
    keepingFocus(menu, () => put(menu, tabs("Show", offered.map(tab))));
    keepingFocus(aside, () => put(aside, summary(about)));
  }

  /** Gives whether what is shown has to go, as it must when a session was forgotten. */
  function onFault(error) {
    const isGone = [404, 409, 422].includes(error.status);
    if (!isGone && drawn) return void put(fault, notice(error.message, "bad"));
    const latest = h("a.button", { href: link("search") }, "See the latest sessions");
    const action = isGone ? latest : button("Try again", open);
    const why = page.params.id || page.params.at ? error.message : "The address names none.";
    put(fault, empty("alert", isGone ? "There is no such session" : "This could not be loaded", why, action));
    [aside, remark].forEach((each) => put(each));
    top.hidden = true;
    drawn = null;
    return true;
  }

  function open() {
    put(remark);
    return story.open();
  }

  page.onParams(open);
  page.onChange(["history", "memory", "telemetry"], story.refresh);
  open();
  return h(".column.session-view", top, fault, h(".panes", h(".stack", remark, story.element), aside));
}

/** To wherever the person came from in this page, or else to the search. */
function backButton() {
  const index = window.navigation?.currentEntry.index;
  const origin = index > 0 && navigation.entries()[index - 1];
  function onclick(event) {
    if (!origin) return;
    event.preventDefault();
    navigation.traverseTo(origin.key);
  }
  return h("a.button.quiet", { href: link("search"), title: "Back", "aria-label": "Back", onclick }, icon("back"));
}
