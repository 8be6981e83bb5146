// Forgetting cannot be undone, so it first shows what would go.

import { post } from "../../core/api.js";
import { ask, clearToasts, toast } from "../../core/dialogs.js";
import { h } from "../../core/dom.js";
import { count, lastName, number } from "../../core/format.js";
import { announce } from "../../core/live.js";
import { badge, notice } from "../../core/parts.js";
import { prose } from "../../core/text.js";

const NOUNS = { memories: ["memory", "memories"], wordings: ["earlier wording"], chunks: ["passage"] };
const TYPES = { command: "run", wording: "earlier wording", chunk: "passage" };

/** `which` has the `id`, and may have the `revision` that was seen. Gives the server's report. */
export async function forget(which) {
  const plan = await post("/forget", { ...which, dry_run: true });
  const unlisted = Object.values(plan.counts).reduce((sum, n) => sum + n) - plan.items.length;
  const words = (type, text) => h("span.grow.prose", type === "command" ? h("code", text) : prose(text));
  const row = ({ type, text }) => h("li.row.small", badge(TYPES[type] ?? type), words(type, text));
  const patience = h("p.muted", { role: "status" });
  function submit() {
    patience.textContent = "Erasing it from every file. With a large history that takes a while.";
    return post("/forget", which).finally(() => (patience.textContent = ""));
  }
  const report = await ask({
    title: "Forget it for good?",
    content: [
      h("p", `This erases ${counted(plan)}. No sync or restore brings it back.`),
      h("ul.stack.notice.bad", { style: { maxHeight: "40vh", overflow: "auto" } }, plan.items.map(row)),
      unlisted > 0 && h("p.muted.small", `And ${number(unlisted)} more.`),
      plan.snapshots.length > 0 && notice(`It is also in ${copies(plan)}, which you can clear next.`, "warn"),
      patience,
    ],
    action: "Forget",
    tone: "bad",
    submit,
  });
  if (!report) return undefined;
  clearToasts(); // one may name it
  toast(`Forgot ${counted(report)}.`);
  if (report.snapshots.length || report.warnings.length || report.files.length) await tellOfTheRest(report);
  announce();
  return report;
}

function tellOfTheRest({ snapshots, warnings, files }) {
  const isHeld = snapshots.length > 0;
  async function scrub() {
    const cleared = await post("/snapshots/scrub");
    const left = cleared.snapshots.filter(({ state }) => state === "holds it");
    if (left.length) toast(`It is still in ${left.map(({ path }) => lastName(path)).join(", ")}.`, "warn");
    else toast("No snapshot holds it any more.");
  }
  return ask({
    title: isHeld || warnings.length ? "Forgotten, but a copy remains" : "Forgotten",
    content: [
      files.map((path) => h("p.prose", `It was also removed from ${path}.`)),
      warnings.map((warning) => notice(warning, "warn")),
      isHeld && [
        h("p", `It is still in ${copies({ snapshots })}, though a restore does not bring it back.`),
        h("pre", snapshots.map(({ path }) => lastName(path)).join("\n")),
        h("p.muted", "Clearing rewrites them without all that was forgotten, and deletes any that is damaged."),
      ],
    ],
    action: "Clear the snapshots",
    tone: "bad",
    submit: isHeld ? scrub : undefined,
  });
}

const copies = ({ snapshots }) => count(snapshots.length, "snapshot");

function counted({ counts }) {
  const named = ([name, n]) => count(n, ...(NOUNS[name] ?? [name.slice(0, -1)]));
  return new Intl.ListFormat("en").format(Object.entries(counts).filter(([, n]) => n).map(named)) || "nothing";
}
