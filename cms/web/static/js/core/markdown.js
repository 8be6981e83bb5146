// The Markdown that agents write, as elements. A link or an image stays words, and HTML stays text.

import { h } from "./dom.js";

const MAX_DEPTH = 6; // of lists and quotes within each other
const FENCE = /^(\s*)(`{3,}(?=[^`]*$)|~{3,})/;
const HEADING = /^#{1,6}\s+/;
const RULE = /^\s*(?:-{3,}|\*{3,}|_{3,}|[━─═]{3,})\s*$/;
const QUOTE = /^> ?/;
const ITEM = /^ {0,3}(?:[-*+]|(\d{1,9})[.)]) +/;
const UNDER_HEAD = /^(?=.*\|)(?=.*--)[\s|:-]+$/;
const INLINE = new RegExp(
  [
    "`(?<code>[^`\\n]+)`",
    /\*\*(?<strong>[^\s*][^\n]{0,500}?)\*\*/.source,
    /(?<![\w*/])\*(?<em>[\p{L}\p{N}][^*\n]{0,300}?)(?<![\s/])\*(?![\w*])/u.source,
    /!?\[(?<label>[^[\]\n]{1,300})\]\((?<address>[^\s()]{1,500})\)/u.source,
  ].join("|"),
  "gu",
);

export function markdown(text) {
  return h(".markdown", blocks(text.split("\n"), 0));
}

function blocks(lines, depth) {
  const found = [];
  let at = 0;
  /** The lines from here on, for as long as they fit. */
  const take = (fits) => {
    const start = at;
    while (at < lines.length && fits(lines[at])) at++;
    return lines.slice(start, at);
  };
  const opensTable = () => lines[at].includes("|") && UNDER_HEAD.test(lines[at + 1] ?? "");
  const opensBlock = (line) => [FENCE, HEADING, RULE, QUOTE, ITEM].some((each) => each.test(line)) || opensTable();

  function code([, indent, fence]) {
    at++;
    const closing = new RegExp(`^\\s*${fence}+\\s*$`);
    const body = take((line) => !closing.test(line));
    at++;
    return h("pre", body.map((line) => outdented(line, indent.length)).join("\n"));
  }

  function list([, number]) {
    const items = [];
    for (let item; (item = ITEM.exec(lines[at] ?? "")) && !item[1] === !number; ) {
      const first = lines[at++].slice(item[0].length);
      const deeper = " ".repeat(item[0].search(/\S/) + 2);
      const rest = take((line) => !line.trim() || line.startsWith(deeper));
      items.push(h("li", blocks([first, ...rest.map((line) => outdented(line, item[0].length))], depth + 1)));
    }
    return h(number ? "ol" : "ul", { start: number }, items);
  }

  function block(line) {
    if (FENCE.test(line)) return code(FENCE.exec(line));
    if (HEADING.test(line)) return h("p.title", inline(lines[at++].replace(HEADING, "")));
    if (RULE.test(line)) return take((each) => RULE.test(each)) && h("hr");
    if (opensTable()) return table(take((each) => each.includes("|")));
    if (depth < MAX_DEPTH && ITEM.test(line)) return list(ITEM.exec(line));
    if (depth < MAX_DEPTH && QUOTE.test(line)) {
      const quoted = take((each) => QUOTE.test(each)).map((each) => each.replace(QUOTE, ""));
      return h("blockquote", blocks(quoted, depth + 1));
    }
    return h("p", inline([lines[at++], ...take((each) => each.trim() && !opensBlock(each))].join("\n")));
  }

  while (take((line) => !line.trim()) && at < lines.length) found.push(block(lines[at]));
  return found;
}

function outdented(line, most) {
  return line.slice(Math.min(line.search(/[^ ]|$/), most));
}

function table([head, , ...body]) {
  const cells = (line) => line.trim().replace(/^\||\|$/g, "").split(/(?<!\\)\|/);
  const row = (line, tag) => h("tr", cells(line).map((cell) => h(tag, inline(cell.trim().replaceAll("\\|", "|")))));
  return h(".table", h("table", h("thead", row(head, "th")), h("tbody", body.map((line) => row(line, "td")))));
}

function inline(text) {
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(INLINE)) {
    const { code, strong, em, label, address } = match.groups;
    parts.push(text.slice(done, match.index));
    if (code) parts.push(h("code", code));
    else if (label) parts.push(inline(label), label !== address && h("span.muted", ` (${address})`));
    else parts.push(h(strong ? "strong" : "em", inline(strong ?? em)));
    done = match.index + match[0].length;
  }
  return [parts, text.slice(done)];
}
