// Numbered lines, with notes under them. Far from sight, a block of lines is one plain text, so that a long
// file stays fluid and the browser's own search still finds all of it.

import { h, put } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { icon } from "../../core/icons.js";
import { noteCard } from "./notes.js";

const BLOCK = 100; // lines
const LINE_PX = 20; // as in style.css
const STEPS = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, PageDown: 25, PageUp: -25, End: Infinity, Home: -Infinity };
// Controls that would hide, or reorder, what a line says.
const UNSEEN = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;

/** `kept` is an object that the caller keeps, so that a new listing of the same file looks as the last one did. */
export function listing(lines, notes, { scroller, kept, onLine }) {
  const notesAt = Map.groupBy(notes, (note) => Math.min(note.line, lines.length));
  const blockOf = (line) => Math.floor((line - 1) / BLOCK);
  const blocks = Array.from({ length: blockOf(lines.length) + 1 }, () => h(".block"));
  const numberOf = (line) => blocks[blockOf(line)].querySelector(`[data-key="line-${line}"]`);
  const label = "Source. The arrow keys move between line numbers, and Enter adds a note.";
  const element = h(".listing", { role: "group", "aria-label": label, onclick, onkeydown }, blocks);
  element.style.setProperty("--digits", `${Math.max(`${lines.length}`.length, 2)}ch`);
  kept.near ??= new Set();
  kept.stop = Math.min(kept.stop ?? 1, lines.length); // the one line that the Tab key stops at

  function draw(index) {
    const [block, own] = [blocks[index], lines.slice(index * BLOCK, (index + 1) * BLOCK)];
    const isFull = kept.near.has(index) || [kept.stop, ...notesAt.keys()].some((line) => blockOf(line) === index);
    if (block.firstChild && isFull !== block.classList.contains("plain")) return;
    block.classList.toggle("plain", !isFull);
    block.style.height = isFull ? "" : `${own.length * LINE_PX}px`;
    const plain = () => own.map((pieces) => visible(pieces.map(([, text]) => text).join(""))).join("\n");
    put(block, isFull ? own.map((pieces, offset) => row(pieces, index * BLOCK + offset + 1)) : plain());
  }

  function row(pieces, line) {
    const own = notesAt.get(line);
    const words = `Line ${line}${own ? `, ${count(own.length, "note")}` : ""}`;
    const attributes = { type: "button", tabindex: line === kept.stop ? 0 : -1, "aria-label": words };
    const number = h(
      "button.number",
      { ...attributes, "data-key": `line-${line}`, "data-line": line },
      own && icon("note"),
    );
    const text = pieces.map(([kind, piece]) => (kind ? h(`span.${kind}`, visible(piece)) : visible(piece)));
    return [
      h(".line", { class: line === kept.followed && "chosen" }, number, h("span.text", text)),
      own &&
        h(
          ".line-notes",
          own.map((note) => noteCard(note, { key: "under" })),
        ),
    ];
  }

  function stopAt(line) {
    numberOf(kept.stop)?.setAttribute("tabindex", -1);
    kept.stop = Math.min(Math.max(line, 1), lines.length);
    draw(blockOf(kept.stop));
    numberOf(kept.stop).setAttribute("tabindex", 0);
    return numberOf(kept.stop);
  }

  function onclick({ target }) {
    const line = Number(target.closest(".number")?.dataset.line);
    if (!line) return;
    stopAt(line);
    onLine(line);
  }

  function onkeydown(event) {
    if (!(event.key in STEPS && event.target.matches(".number")) || event.altKey || event.metaKey) return;
    event.preventDefault();
    stopAt(Number(event.target.dataset.line) + STEPS[event.key]).focus();
  }

  /** Marks the line of the address, and scrolls to it if that is new. */
  function follow(line) {
    const isNew = line !== kept.followed;
    kept.followed = line;
    element.querySelector(".chosen")?.classList.remove("chosen");
    if (!Number.isInteger(line) || line < 1 || line > lines.length) return;
    const chosen = (isNew ? stopAt(line) : numberOf(line))?.parentElement;
    chosen?.classList.add("chosen");
    const offset = () => chosen.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
    if (isNew) scroller.scrollTop += offset() - scroller.clientHeight / 3;
  }

  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        const index = Number(target.dataset.index);
        if (isIntersecting) kept.near.add(index);
        else kept.near.delete(index);
        // Drawing it anew would drop a selection that reaches into it.
        if (isIntersecting || !getSelection().containsNode(target, true)) draw(index);
      }
    },
    { root: scroller, rootMargin: "1500px 0px" },
  );
  blocks.forEach((block, index) => {
    block.dataset.index = index;
    draw(index);
    observer.observe(block);
  });
  return { element, follow, end: () => observer.disconnect() };
}

function visible(text) {
  return text.replace(UNSEEN, (control) => `‹U+${control.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`);
}
