// Stored text, made readable without ever being parsed as markup.

import { h } from "./dom.js";

/** What stands between backticks is set as code. */
export function prose(text) {
  return text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? h("code", part) : part));
}

const TOKEN = /[\p{L}\p{N}\p{M}]+(?:\+\+|#)?/gu;
const HUMP = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const UNSPACED = /^[\u0e00-\u109f\u1780-\u17ff\u3005-\u9fff\uac00-\ud7a3]/;
const folded = (word) => word.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC").toLowerCase();

/** From `[text, isMatch]` pairs, as the server's snippets are. */
export function marked(segments) {
  return segments.map(([text, isMatch]) => (isMatch ? h("mark", text) : text));
}

/** Marks `words` in an element's text. They are as the index has them: see cms/text/words.py. */
export function highlight(element, words) {
  if (!words.length) return element;
  const wanted = new Set(words);
  const unspaced = words.filter((word) => UNSPACED.test(word));
  const spansIn = ({ 0: token, index }) => {
    const parts = wanted.has(folded(token)) ? [token] : token.split(HUMP).filter((part) => wanted.has(folded(part)));
    const found = [...parts, ...unspaced].map((part) => [index + token.indexOf(part), part.length]);
    return found.filter(([start]) => start >= index).sort(([one], [other]) => one - other);
  };
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  for (const node of nodes) {
    const segments = [];
    let done = 0;
    for (const [start, length] of [...node.data.matchAll(TOKEN)].flatMap(spansIn)) {
      if (start + length <= done) continue;
      const from = Math.max(start, done);
      segments.push([node.data.slice(done, from), false], [node.data.slice(from, start + length), true]);
      done = start + length;
    }
    if (done) node.replaceWith(...marked(segments), node.data.slice(done));
  }
  return element;
}
