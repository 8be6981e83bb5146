// A task as an entry of the stack, its plan, and what can be done with it.

import { post } from "../../core/api.js";
import { ask, field } from "../../core/dialogs.js";
import { h } from "../../core/dom.js";
import { icon } from "../../core/icons.js";
import { badge, meter, notice, time } from "../../core/parts.js";
import { projectName, projects } from "../../core/projects.js";
import { prose } from "../../core/text.js";
import { projectField, reported, textField } from "./form.js";
import { section } from "./sections.js";
import { clipped } from "./words.js";

const TONES = { current: "accent", parked: "warn", open: "info" };

export const stateBadge = ({ state }) => badge(state, TONES[state]);

export function taskEntry(task, { href, withProject }) {
  const { phases, state } = task;
  const next = state !== "done" && task.next[0];
  return h(
    "a.entry",
    { href, "data-key": task.id },
    h(".prose", { class: state === "done" && "muted" }, prose(clipped(task.title, 200))),
    task.blocker && h(".small.toned.bad.clipped", "Blocked: ", prose(task.blocker)),
    !task.blocker && next && h(".small.muted.clipped", "Next: ", prose(next)),
    h(
      ".facts",
      stateBadge(task),
      state !== "done" && phases.length > 0 && progress(phases),
      withProject && h("span", task.project ? projectName(task.project) : "Every project"),
      time(task.time),
    ),
  );
}

function progress(phases) {
  const finished = phases.filter(({ done }) => done).length;
  return [meter(finished / phases.length, "Phases done"), h("span", `${finished} of ${phases.length}`)];
}

export function plan({ state, blocker, phases, checks, next, steps }) {
  const list = (selector, texts) => texts.length > 0 && h(selector, texts.map((text) => h("li.prose", prose(text))));
  const tick = (done) => h("span.tick", { role: "img", "aria-label": done ? "Done" : "To do" }, done && icon("check"));
  const phase = ({ title, done }) => h("li", tick(done), h("span.prose", { class: done && "muted" }, prose(title)));
  return [
    blocker && notice(`Blocked: ${blocker}`, "bad"),
    section("Phases", phases.length > 0 && h("ol.phases", phases.map(phase))),
    section("Next", state !== "done" && list("ul.points", next)),
    section("Done when", list("ul.points", checks)),
    section("Steps taken", list("ol.points", steps)),
  ];
}

/** In the shape of `actionsFor`. Only a project has a stack. */
export function taskActions({ id, project, status, task: { state, phases } }) {
  if (!project || (status !== "active" && state !== "done")) return [];
  const send = (verb, fields) => post(`/tasks/${verb}`, { project, task: id, ...fields });
  const move = (verb, words) => async () => told(await send(verb), words);
  const resume = move("resume", "It is the current task.");
  if (state === "done") return [{ words: "Reopen", key: "u", run: resume }];
  return [
    state !== "current" && { words: state === "open" ? "Begin" : "Resume", key: "u", run: resume, look: "primary" },
    { words: "Add a step", key: "a", run: () => addStep(phases, send), look: state === "current" ? "primary" : "" },
    state !== "parked" && { words: "Park", key: "w", run: move("park", "Parked.") },
    state !== "blocked" && { words: "Block", key: "b", run: () => block(send) },
    { words: "Done", key: "d", run: move("done", "Done.") },
  ].filter(Boolean);
}

async function addStep(phases, send) {
  const atHand = phases.find(({ done }) => !done);
  const box = h("input", { type: "checkbox", name: "phase_done" });
  const content = [
    field("What was done", "text", h("input", { autofocus: true })),
    atHand && h("label.completes", box, h("span", `It completes the phase “${atHand.title}”`)),
    listField("Next actions, in place of the present ones", "next"),
  ];
  const submit = ({ text, next }) => send("step", { text, phase_done: box.checked, next: lines(next) });
  return told(await ask({ title: "Add a step", content, submit }), "Noted.");
}

async function block(send) {
  const content = field("What it waits for", "reason", h("input", { required: true, autofocus: true }));
  const submit = (values) => send("block", values);
  return told(await ask({ title: "Block the task", content, action: "Block", submit }), "Blocked.");
}

export async function startTask(project) {
  if (!project && !projects.all.length) throw new Error("A task needs a project. Start `cms ui` in its folder.");
  const started = await ask({
    title: "Start a task",
    content: [
      field("Title", "title", h("input", { required: true, autofocus: true, placeholder: "Rework the login" })),
      listField("Phases", "phases"),
      listField("Done when", "checks"),
      listField("Next actions", "next"),
      Object.assign(projectField(project ?? projects.current), { hidden: Boolean(project) }),
    ],
    action: "Start",
    submit: ({ phases, checks, next, ...rest }) =>
      post("/tasks/start", { ...rest, phases: lines(phases), checks: lines(checks), next: lines(next) }),
  });
  return told(started, "Started.");
}

function listField(label, name) {
  return textField(label, name, "", { rows: 2, required: false, autofocus: false, placeholder: "One a line" });
}

const lines = (text) => text.split(/\r?\n/).filter((line) => line.trim());

/** With what became of the task beneath it. */
function told(task, words) {
  if (!task) return undefined;
  const named = (other, fate) => (other ? ` “${clipped(other.title, 60)}” ${fate}.` : "");
  return reported(task, words + named(task.parked, "is parked") + named(task.resumed, "is current again"));
}
