// One dialog adds a note, guidance, an attachment or a protection to a line, a file or a folder.

import { post } from "../../core/api.js";
import { ask, field, toast } from "../../core/dialogs.js";
import { h } from "../../core/dom.js";
import { lastName } from "../../core/format.js";
import { icon } from "../../core/icons.js";
import { announce } from "../../core/live.js";
import { choice, notice } from "../../core/parts.js";
import { ROOT } from "./places.js";

const HOPS = { 0: "No", 1: "Those that import it", 2: "Those within two steps", 3: "Those within three steps" };

/** `about` is the inspector's answer for the path. */
export async function annotate(about, line = null, text = "") {
  const ways = waysFor(about, line);
  const parts = ways.map((way) => h("fieldset.stack", { "aria-label": way.label }, way.content));
  const words = ways.map((_, index) => parts[index].querySelector("textarea"));
  let chosen = 0;

  function choose(index) {
    // What has been typed is kept, if the other way takes a text too.
    if (words[index] && words[chosen]?.value) words[index].value = words[chosen].value;
    chosen = index;
    parts.forEach((part, each) => (part.hidden = part.disabled = each !== index));
  }

  const option = (way, index) => {
    const radio = h("input", { type: "radio", name: "way", checked: index === 0, onchange: () => choose(index) });
    return h("label", radio, icon(way.icon), way.label);
  };
  choose(0);
  const name = lastName(about.path === ROOT ? about.project : about.path);
  const saved = await ask({
    title: line ? `Add to line ${line} of ${name}` : `Add to ${name}`,
    content: h(
      ".stack.code-annotation",
      text.trim() && h("pre.clipped", text.trim()),
      h(".ways", { role: "radiogroup", "aria-label": "What to add" }, ways.map(option)),
      parts,
    ),
    action: "Add",
    submit: (values) => ways[chosen].send(values),
  });
  if (!saved) return;
  announce(["memory", "guard"]);
  toast(saved.merged ? "That was here already." : ways[chosen].done, "good");
  if (saved.status === "stale") toast(`It is withheld from agents, as ${saved.reason}.`, "warn");
  saved.warnings?.forEach((warning) => toast(warning, "warn"));
}

function waysFor(about, line) {
  const { path, project } = about;
  // Spelt so that no name is taken for a home folder or a line.
  const on = line ? `./${path}:${line}` : `./${path}/`;
  const when = `An agent is told when it reads or edits ${about.type === "folder" ? "a file in this folder" : "this file"}.`;
  const stating = (label, name, kind, question, placeholder) => ({
    label,
    icon: name,
    content: [field(question, "content", textBox(placeholder, 20000)), h("p.muted.small", when)],
    send: ({ content }) => post("/memory/remember", { content, kind, on, project }),
    done: `${label} added.`,
  });
  const attaching = {
    label: "Attachment",
    icon: "clip",
    content: [
      field(
        "A URL, or a PDF or text file of this project",
        "what",
        h("input", { required: true, placeholder: "docs/design.md" }),
      ),
      field("Title (optional)", "title", h("input")),
    ],
    send: ({ what, title }) => post("/code/attach", { what, title: title.trim() || null, path, line, project }),
    done: "Attached.",
  };
  return [
    stating("Note", "note", "note", "What is worth knowing here?", "Totals are rounded last."),
    stating("Guidance", "agent", "guidance", "What should an agent do here?", "Run the tax tests after any change."),
    attaching,
    about.exists && protecting(about, line),
  ].filter(Boolean);
}

function protecting({ path, project, type, rules }, line) {
  const whole = type === "folder" ? "the folder and all in it" : `the whole file${line ? ", not just this line" : ""}`;
  const own = rules.find((rule) => rule.path === path && rule.kind === "protect" && !rule.shared_by);
  const hops = choice(
    "Also warn on edits of files that depend on it",
    { [own?.hops ?? 0]: "As it is", ...HOPS },
    `${own?.hops ?? 0}`,
  );
  return {
    label: "Protection",
    icon: "lock",
    content: [
      notice(`A protection covers ${whole}. Agents may read it, and need your approval to change it.`, "warn"),
      own && h("p.muted.small.prose", `It is protected already. This replaces the reason, which is: ${own.reason}`),
      field(
        "Why? An agent is shown this when it is refused.",
        "reason",
        textBox("The auditors signed these rates.", 500),
      ),
      field(hops.ariaLabel, "hops", hops),
    ],
    send: ({ reason, hops }) => post("/code/rules/protect", { path, reason, hops: Number(hops), project }),
    done: `The whole ${type} is protected.`,
  };
}

function textBox(placeholder, maxlength) {
  return h("textarea", { rows: 3, required: true, autofocus: true, placeholder, maxlength });
}
