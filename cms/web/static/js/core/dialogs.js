// Forms in a dialog, and short messages.

import { h, put } from "./dom.js";
import { prose } from "./text.js";

const TOAST_MS = 6000; // for each line
const MOST_TOASTS = 3;
const DISCARDING = "Press Esc again to discard what you typed.";

const toasts = document.getElementById("toasts");
let newest; // the toast that takes further lines, until the running script ends
let lastSubject;

/** What is said at one time shares a toast. `subject` is what it speaks of, as `{ words, href }`. */
export function toast(words, tone = "accent", subject = undefined) {
  newest ??= newToast();
  newest.className = `card toast ${tone}`;
  newest.append(h("p", prose(words)));
  if (!subject) return;
  toasts.querySelector("kbd")?.remove();
  const opener = h("a.grow.clipped", { href: subject.href }, subject.words);
  newest.append(h(".row.subject", opener, h("kbd", { title: "Press z to open it" }, "z")));
  lastSubject = subject.href;
}

/** The address of what a toast last named, even if that toast has gone. */
export const lastNamed = () => lastSubject;

export function clearToasts() {
  put(toasts);
  lastSubject = undefined;
}

function newToast() {
  const element = toasts.appendChild(h("div"));
  if (toasts.children.length > MOST_TOASTS) toasts.firstChild.remove();
  const leave = () => (element.matches(":hover, :focus-within") ? setTimeout(leave, TOAST_MS) : element.remove());
  queueMicrotask(() => {
    newest = undefined;
    setTimeout(leave, TOAST_MS * element.querySelectorAll("p").length);
  });
  return element;
}

/** A labelled control, whose value `ask` gives under `name`. */
export function field(label, name, control) {
  control.name = name;
  return h("label", label, control);
}

/**
 * Gives what `submit` returns for the fields' values, or undefined if the person cancels.
 * While `submit` runs they cannot, and if it fails, the dialog stays open with all that was typed.
 * The caret starts at the end of the focused text, or with `selected` all of that is selected.
 */
export function ask({ title, content = [], action = "Save", tone = "", selected = false, submit }) {
  const fault = h("p.notice.bad", { role: "alert", hidden: true });
  const warning = h("span.grow.small.toned.warn", { role: "status" });
  const confirm = submit && h("button.button.primary", { class: tone }, action);
  const onclick = () => isBusy || dialog.close();
  const cancel = h("button.button", { type: "button", onclick }, submit ? "Cancel" : "Close");
  const form = h("form.stack", h("h2", title), content, fault, h("footer.row", submit && warning, cancel, confirm));
  const dialog = h("dialog", { "aria-label": title }, form);
  const texts = [...form.elements].filter(({ type }) => ["text", "textarea"].includes(type));
  const atFirst = texts.map(({ value }) => value);
  let isBusy = false;
  let result;

  function setBusy(busy) {
    isBusy = busy;
    cancel.ariaDisabled = confirm.ariaDisabled = busy; // `disabled` would drop the focus
    put(warning);
  }

  /** Not left to the browser, which closes a dialog on a second Esc whatever the page says. */
  function onEscape(event) {
    if (event.key !== "Escape" || event.isComposing) return;
    event.preventDefault();
    if (isBusy || event.repeat) return;
    const hasDraft = texts.some(({ value }, at) => value !== atFirst[at]);
    if (hasDraft && !warning.textContent) put(warning, DISCARDING);
    else dialog.close();
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    if (isBusy) return;
    setBusy(true);
    try {
      result = (await submit(Object.fromEntries(new FormData(form)))) ?? true;
      dialog.close();
    } catch (error) {
      put(fault, prose(error.message)).hidden = false;
      form.elements[error.field]?.focus();
    }
    setBusy(false);
  };
  form.oninput = () => put(warning);
  form.onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (submit && key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
  };
  addEventListener("keydown", onEscape);
  document.body.append(dialog);
  dialog.showModal();
  const typing = texts.find((each) => each === document.activeElement);
  typing?.setSelectionRange(selected ? 0 : typing.value.length, typing.value.length);
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (isBusy) return dialog.showModal(); // as by a phone's Back
      removeEventListener("keydown", onEscape);
      dialog.remove();
      resolve(result);
    };
  });
}
