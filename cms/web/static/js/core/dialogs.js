// Forms in a dialog, and short messages.

import { h, put } from "./dom.js";
import { prose } from "./text.js";

const TOAST_MS = 6000;

export function toast(words, tone = "accent") {
  const element = h(".card.toast", { class: tone }, prose(words));
  document.getElementById("toasts").append(element);
  setTimeout(() => element.remove(), TOAST_MS);
}

/** A labelled control, whose value `ask` gives under `name`. */
export function field(label, name, control) {
  control.name = name;
  return h("label", label, control);
}

/**
 * Gives what `submit` returns for the fields' values, or undefined if the person cancels.
 * If `submit` fails, the dialog stays open with all that was typed.
 */
export function ask({ title, content = [], action = "Save", tone = "", submit }) {
  const fault = h("p.notice.bad", { role: "alert", hidden: true });
  const confirm = submit && h("button.button.primary", { class: tone }, action);
  const cancel = h("button.button", { type: "button", onclick: () => dialog.close() }, submit ? "Cancel" : "Close");
  const form = h("form.stack", h("h2", title), content, fault, h("footer.row", cancel, confirm));
  const dialog = h("dialog", { "aria-label": title }, form);
  let result;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (confirm.disabled) return;
    confirm.disabled = true;
    try {
      result = (await submit(Object.fromEntries(new FormData(form)))) ?? true;
      dialog.close();
    } catch (error) {
      put(fault, prose(error.message)).hidden = false;
      form.elements[error.field]?.focus();
    }
    confirm.disabled = false;
  };
  form.onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (submit && key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
  };
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(result);
    };
  });
}
