// The fields of a memory, and the forms that state a new one.

import { link } from "../../core/address.js";
import { post } from "../../core/api.js";
import { ask, field, toast } from "../../core/dialogs.js";
import { h } from "../../core/dom.js";
import { announce } from "../../core/live.js";
import { choice } from "../../core/parts.js";
import { projectName, projects } from "../../core/projects.js";
import { KINDS, SALIENCE, clipped, options } from "./words.js";

// These hold more than a text, so no memory changes to or from them.
const NOT_STATED = ["artifact", "task", "work_session"];

export function textField(label, name, text = "", attributes = {}) {
  return field(label, name, h("textarea", { rows: 5, required: true, autofocus: true, ...attributes }, text));
}

export function kindField(kind) {
  const kinds = NOT_STATED.includes(kind) ? [kind] : KINDS.filter((each) => !NOT_STATED.includes(each));
  return field("Kind", "kind", choice("Kind", options(kinds), kind));
}

export function projectField(chosen, others = {}) {
  const paths = new Set([chosen, ...projects.all.map(({ path }) => path)].filter(Boolean));
  const names = Object.fromEntries([...paths].map((path) => [path, projectName(path)]));
  return field("Project", "project", choice("Project", { ...names, ...others }, chosen));
}

function sideBySide(...fields) {
  fields.forEach((each) => each?.classList.add("grow"));
  return h(".row", fields);
}

/** Its kind, salience, place and tags, as `valuesOf` gives them. */
export function detailFields({ kind, salience, on, tags }) {
  return [
    sideBySide(kindField(kind), field("Salience", "salience", choice("Salience", SALIENCE, salience))),
    sideBySide(
      field("File or folder", "on", h("input", { value: on, placeholder: "src/cart.py:42" })),
      field("Tags", "tags", h("input", { value: tags, placeholder: "billing, tax" })),
    ),
  ];
}

/** A memory as its form holds it: all in words. */
export function valuesOf({ text = "", kind = "note", salience = 3, path, line, tags = [] }) {
  const on = [path, line].filter(Boolean).join(":");
  return { text, kind, salience: String(salience), on, tags: tags.join(", ") };
}

/** From a form's values to the server's. */
export function typed({ salience, tags, ...rest }) {
  return { ...rest, salience: salience && Number(salience), tags: tags?.split(",").filter((tag) => tag.trim()) };
}

/** Gives the memory, or undefined if the person cancels. `start` may have its `kind`, `path` and `line`. */
export async function newMemory(project, start = {}) {
  const stated = await ask({
    title: "New memory",
    content: [
      textField("Text", "content", "", { placeholder: "The staging database is reachable only through the VPN" }),
      detailFields(valuesOf(start)),
      projectField(project ?? projects.current, { "": "Every project" }),
    ],
    action: "Remember",
    submit: (values) => post("/memory/remember", { ...typed(values), scope: values.project ? undefined : "user" }),
  });
  return stated && reported(stated, stated.merged ? "That was known already." : "Remembered.");
}

/** Tell the page and the person of a change, with all that the server had to say of it. */
export function reported(item, words) {
  announce(["memory"]);
  toast(words, "accent", { words: clipped(item.title ?? item.text, 120), href: link("memory", { id: item.id }) });
  for (const warning of item.warnings ?? []) toast(warning, "warn");
  const opposed = item.similar?.find(({ relation }) => relation === "opposed");
  if (opposed) toast(`It contradicts: ${clipped(opposed.text, 120)}`, "warn");
  return item;
}
