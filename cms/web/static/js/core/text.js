// Stored text, made readable without ever being parsed as markup.

import { h } from "./dom.js";

/** What stands between backticks is set as code. */
export function prose(text) {
  return text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? h("code", part) : part));
}
