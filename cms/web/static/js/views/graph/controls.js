// What stands around the drawing: the trail, the depth and the legend.

import { changed, go } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { icon } from "../../core/icons.js";
import { projectName } from "../../core/projects.js";
import { TYPES, centredOn, isCode, nameOf } from "./nodes.js";

export function hiddenTypes({ hide = "" }) {
  return Object.keys(TYPES).filter((type) => hide.split(",").includes(type));
}

/** A key to the colours, and a switch for each. */
export function filters(hidden) {
  return Object.entries(TYPES).map(([type, look]) => {
    const isOn = !hidden.includes(type);
    const hide = (isOn ? [...hidden, type] : hidden.filter((each) => each !== type)).join();
    const attributes = { type: "button", class: look.tone, "aria-pressed": `${isOn}`, "data-key": type };
    const onclick = () => go(changed({ hide }), { replace: true });
    return h("button.key", { ...attributes, onclick }, icon(look.icon), look.plural);
  });
}

export function depths(isDeep) {
  const option = (words, depth, isChosen) =>
    h("a", { href: changed({ depth }), "aria-current": isChosen && "true", "data-key": words }, words);
  const options = [option("1 step", "", !isDeep), option("2 steps", 2, isDeep)];
  return h("nav.switch", { "aria-label": "How far to look" }, options);
}

/** From the whole project down to the centre. */
export function trailTo(centre, project) {
  const names = centre && isCode(centre) && centre.path && centre.path !== "." ? centre.path.split("/") : [];
  const places = names.map((name, at) => [name, { type: "file", path: names.slice(0, at + 1).join("/") }]);
  const hasOwnName = centre && (centre.type === "symbol" || !names.length);
  const own = hasOwnName ? [[nameOf(centre).replaceAll("`", "")]] : [];
  const above = [[project ? projectName(project) : "All projects", null], ...places, ...own];
  const [last] = above.pop();
  const crumb = ([words, node], at) => h("a.clipped", { href: centredOn(node), "data-key": `up ${at}` }, words);
  return [above.map((each, at) => [crumb(each, at), icon("chevron")]), h("strong.clipped", last)];
}
