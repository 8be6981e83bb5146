// First-run help, in place of an overview that would be empty.

import { link } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { icon } from "../../core/icons.js";
import { copyButton } from "../../core/parts.js";
import { projects } from "../../core/projects.js";

export function welcome({ clients }, project) {
  const isWired = clients.length > 0;
  const others = project && projects.all.some((other) => other.sessions > 0);
  return h(
    "section.card.padded.stack.welcome",
    h("h2", project ? "Nothing is known of this project yet" : "Welcome to cms"),
    h("p.muted", "cms learns from your agents' own transcripts, and tells later sessions what held. It all stays on this machine."),
    others && h("p", h("a", { href: link("", { project: "" }) }, "See your other projects")),
    h(
      "ol",
      isWired
        ? step(icon("check"), "The hooks are installed", `${clients.join(" and ")} will use this memory.`)
        : step("1", "Add the hooks", "This also reads your history. For Codex or Gemini CLI, add --agent and its name.", "cms install"),
      step("2", "Work as usual", "Each session appears here. A command or a fix that holds in two of them becomes an instinct."),
      step("3", "State what no transcript shows", "A decision, a rule or a trap.", 'cms remember "Totals are rounded last"'),
    ),
  );
}

function step(mark, title, words, command) {
  const typed = command && h(".row", h("pre", command), copyButton(command));
  return h("li", h("span.mark", mark), h(".stack", h("strong", title), h("p.muted", words), typed));
}
