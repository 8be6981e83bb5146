// What is known of the chosen file or folder.

import { link } from "../../core/address.js";
import { post } from "../../core/api.js";
import { ask, toast } from "../../core/dialogs.js";
import { h } from "../../core/dom.js";
import { count, lastName, number } from "../../core/format.js";
import { announce } from "../../core/live.js";
import { badge, button, time } from "../../core/parts.js";
import { projectName } from "../../core/projects.js";
import { annotate } from "./annotate.js";
import { EVENTS } from "./feed.js";
import { noteCard } from "./notes.js";
import { ROOT, at, fileLink } from "./places.js";

const FEW = 5;
const FIRST_REACH = 20; // of history and sessions, until `deepen` is called

/** `unfolded` has the titles of the sections that show all their rows. */
export function inspector(about, page, unfolded, deepen) {
  const { path, totals } = about;

  function section(title, rows, row, total) {
    const isCut = total === undefined && rows.length === FIRST_REACH;
    const list = h(
      "ul",
      rows.map((each, index) => h("li", { class: index >= FEW && "further" }, row(each, index))),
    );
    const words = () => (unfolded.has(title) ? "Show fewer" : "Show more");
    const toggle = ({ target }) => {
      if (!unfolded.delete(title)) unfolded.add(title);
      element.classList.toggle("unfolded", unfolded.has(title));
      target.textContent = words();
      return isCut && deepen();
    };
    const element = h(
      "section",
      { "aria-label": title, class: unfolded.has(title) && "unfolded" },
      h("h3", title, h("span", `${number(total ?? rows.length)}${isCut ? "+" : ""}`)),
      list,
      total > rows.length && h("p.further.muted.small", `These are the first ${number(rows.length)}.`),
      rows.length > FEW && button(words(), toggle, { look: "quiet", key: `more-${title}` }),
    );
    return rows.length > 0 && element;
  }

  const note = (each) => noteCard(each, { from: path, key: "beside" });
  const isBare = !totals.notes && !totals.rules && !totals.attachments;
  const how = about.definitions.length ? "Choose Add, or a line's number," : "Choose Add";
  return [
    header(about, page),
    isBare &&
      about.exists !== false &&
      h("p.muted.small.hint", `No notes or rules. ${how} to tell agents what matters here.`),
    section("Rules", about.rules, (each) => rule(each, path), totals.rules),
    section("Notes", about.notes, note, totals.notes),
    section("Attachments", about.attachments, note, totals.attachments),
    section("History", about.history, event),
    section("Sessions", about.sessions, session),
    section("Symbols", about.definitions, (each) => symbol(each, path), totals.definitions),
    section("Dependents", about.dependents, (each) => fileLink(each, "dependent"), totals.dependents),
    section("Imports", about.imports, (each) => fileLink(each, "import"), totals.imports),
  ];
}

function header(about, page) {
  const { path, type, exists, files, language, former_paths: former } = about;
  const kind = type === "folder" ? count(files, exists === null ? "known file" : "file") : language;
  return h(
    "header",
    h(
      ".grow",
      h("h2", path === ROOT ? projectName(page.project) : lastName(path)),
      h(
        ".facts",
        exists === false && badge("not in the tree"),
        kind && h("span", kind),
        former[0] && h("span", `also known as ${former[0]}`),
      ),
    ),
    exists !== false && button("Add", () => annotate(about), { icon: "plus", key: "add" }),
  );
}

function rule(each, path) {
  const isExclusion = each.kind === "exclude";
  const remove = button(`Remove the rule on ${each.path}`, () => lift(each), {
    look: "quiet",
    icon: "trash",
    key: each.id,
  });
  return h(
    "article.note.rule",
    { class: isExclusion ? "bad" : "warn" },
    h(
      ".grow",
      h("p.prose", each.reason),
      h(
        ".facts",
        h("span.toned", isExclusion ? "Excluded" : "Protected"),
        h("span", each.path === path ? "as a whole" : each.path),
        each.hops > 0 && h("span", `warns within ${count(each.hops, "import")}`),
        each.shared_by && h("span", `shared by ${each.shared_by}`),
      ),
    ),
    remove,
  );
}

async function lift({ id, kind, path, reason }) {
  const freedom = kind === "exclude" ? "read and change" : "change";
  const isDone = await ask({
    title: "Remove this rule",
    content: [
      h("p.prose", `Agents will be free to ${freedom} ${path}, unless another rule covers it.`),
      h("p.muted.prose", reason),
    ],
    action: "Remove",
    tone: "bad",
    submit: () => post("/code/rules/remove", { id }),
  });
  announce(["guard"]);
  if (isDone) toast("The rule is removed.");
}

function event(each, index) {
  const [words, tone] = EVENTS[each.event];
  const href = link("session", { id: each.session });
  return h(
    ".happening",
    each.reason && h("p.prose", { title: each.reason }, each.reason),
    h(
      ".facts",
      h("span.toned", { class: tone }, words, each.from && ` from ${each.from}`),
      each.commit && h("span.mono", { title: "Commit" }, each.commit.slice(0, 7)),
      each.session && h("a", { href, "data-key": `event-${index}` }, "session"),
      time(each.time),
    ),
  );
}

function session(each) {
  const words = each.request || each.title || "A session";
  return h(
    "a.happening",
    { href: link("session", { id: each.id, at: each.entry }), "data-key": each.id },
    h("p.prose", { title: words }, words),
    h(".facts", h("span", count(each.edits, "edit")), time(each.time)),
  );
}

function symbol({ name, kind, scope, line }, path) {
  const attributes = { href: at(path, { line }), title: `${kind}, line ${line}`, "data-key": `symbol-${line}-${name}` };
  return h(
    "a.symbol",
    attributes,
    h("span.clipped.grow.mono", scope && h("span.muted", `${scope}.`), name),
    h("span.muted.small", kind),
  );
}
