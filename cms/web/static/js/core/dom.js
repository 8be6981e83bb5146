// Build elements. A string is always text, and never markup.

/** `h("a.entry.small", { href, onclick }, ...children)`. Empty values and children are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag || "div"), classes, rest);
}

/** The same, for an element of a drawing. */
export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

/** Replace an element's children. */
export function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isGiven));
  return element;
}

/** An element's id or `data-key` tells it again in new content, so that it keeps the focus. */
export function keepingFocus(region, change) {
  const { activeElement } = document;
  const key = region.contains(activeElement) && (activeElement.dataset.key ?? activeElement.id);
  change();
  if (!key || activeElement.isConnected) return;
  const name = CSS.escape(key);
  region.querySelector(`[data-key="${name}"], #${name}`)?.focus({ preventScroll: true });
}

function fill(element, classes, rest) {
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes).filter(([, value]) => isGiven(value))) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value); // the policy bars the attribute
    else if (name === "class") classes.push(...value.split(" "));
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.classList.add(...classes.filter(Boolean));
  return put(element, rest);
}

function isGiven(value) {
  return value !== null && value !== undefined && value !== false && value !== "";
}
