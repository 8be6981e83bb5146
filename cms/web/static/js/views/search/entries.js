// A session as an entry of a list.

import { here, link } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { time } from "../../core/parts.js";
import { projectName } from "../../core/projects.js";

const AGENTS = { claude: "Claude Code", codex: "Codex", gemini: "Gemini CLI" };

export const agentName = (client) => AGENTS[client] ?? client;
export const titleOf = (session) => session.title || "A session without a prompt";

/** For an item of /v1/sessions. It needs only the shared style sheets. */
export function sessionEntry(session) {
  const { id, project, branch, client, prompts, commands, failed, changed } = session;
  return h(
    "a.entry",
    { href: link("session", { id }), "data-key": id },
    h(".row", h("span.grow.clipped", titleOf(session)), h("span.muted.small", time(session.ended))),
    h(
      ".facts",
      project && !here().params.project && h("strong", projectName(project)),
      h("span", agentName(client)),
      branch && h("span.clipped", branch),
      prompts > 0 && h("span", count(prompts, "prompt")),
      commands > 0 && h("span", count(commands, "command")),
      failed > 0 && h("span.toned.bad", `${failed} failed`),
      changed.length > 0 && h("span", `${count(changed.length, "file")} changed`),
    ),
  );
}
