// The small parts that every view is made of. A tone is a class of css/theme.css.

import { toast } from "./dialogs.js";
import { h } from "./dom.js";
import { ago, percent, spaced } from "./format.js";
import { icon } from "./icons.js";
import { prose } from "./text.js";

// An outcome, a status or a verdict has the same colour everywhere.
const TONES = {
  good: ["passed", "active", "verified", "approved", "done"],
  bad: ["failed", "refuted", "blocked", "deleted"],
  warn: ["candidate", "stale", "moved", "pending"],
};

export function badge(word, tone = Object.keys(TONES).find((t) => TONES[t].includes(word))) {
  return word && h("span.badge", { class: tone }, spaced(word));
}

/**
 * `look` has classes: "primary", "quiet" or a tone. A quiet button with an icon shows no words.
 * It ignores clicks while `action` runs, and shows its failure.
 */
export function button(words, action, { look = "", icon: name, key } = {}) {
  const isBare = name && look.includes("quiet");
  let isBusy = false;
  async function onclick(event) {
    if (isBusy) return;
    isBusy = true;
    try {
      await action(event);
    } catch (error) {
      toast(error.message, "bad");
    }
    isBusy = false;
  }
  const label = isBare && words;
  const attributes = { type: "button", class: look, title: label, "aria-label": label };
  return h("button.button", { ...attributes, "data-key": key, onclick }, name && icon(name), !isBare && words);
}

export function heading(title, subtitle, ...actions) {
  return h("header.heading", h("div", h("h1", title), subtitle && h("p.muted", subtitle)), actions);
}

/** Each tab is `{ label, href, current, count }`. */
export function tabs(name, list) {
  const tab = ({ label, href, current, count }) =>
    h("a", { href, "aria-current": current && "page", "data-key": `tab-${label}` }, label, count > 0 && badge(`${count}`));
  return h("nav.tabs", { "aria-label": name }, list.map(tab));
}

/** `options` maps each value to its words. */
export function choice(label, options, value, onchange) {
  const option = ([each, words]) => Object.assign(h("option", words), { value: each, selected: each === (value ?? "") });
  const attributes = { "aria-label": label, onchange: onchange && ((event) => onchange(event.target.value)) };
  return h("select", attributes, Object.entries(options).map(option));
}

export function time(iso) {
  return iso && h("time", { datetime: iso, title: new Date(iso).toLocaleString() }, ago(iso));
}

export function meter(share, label, tone) {
  const words = `${label} ${percent(share)}`;
  const attributes = { class: tone, role: "img", title: words, "aria-label": words };
  return h("span.meter", attributes, h("span", { style: { width: percent(share) } }));
}

/** One large number. */
export function figure(label, value, { note, tone, href } = {}) {
  const parts = [h("span.muted.small", label), h("strong", value), note && h("span.muted.small", note)];
  return h(`${href ? "a" : "div"}.card.figure`, { class: tone, href }, parts);
}

/** In place of content: why there is none, and what to do. */
export function empty(iconName, title, advice, ...actions) {
  return h(".empty", icon(iconName), h("h2", title), advice && h("p", prose(advice)), actions);
}

export function notice(words, tone = "info") {
  return words && h("p.notice", { class: tone }, prose(words));
}

/** `text` may be a function that fetches it. */
export function copyButton(text, words = "Copy") {
  const copy = async () => navigator.clipboard.writeText(text.call ? await text() : text).then(() => toast("Copied."));
  return button(words, copy, { look: "quiet", icon: "copy" });
}
