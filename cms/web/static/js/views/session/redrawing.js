// Change a long list under a reader's eyes, without their losing their place or their selection.

import { keepingFocus } from "../../core/dom.js";

const drawnFrom = new WeakMap();

/** Each block is `{ key, data, draw }`. One whose `data` is as before keeps its element. */
export function reconcile(list, blocks) {
  const present = new Map([...list.children].map((element) => [element.dataset.key, element]));
  const elements = blocks.map(({ key, data, draw }) => {
    const source = JSON.stringify(data);
    if (drawnFrom.get(present.get(key)) === source) return present.get(key);
    const element = draw();
    element.dataset.key = key;
    drawnFrom.set(element, source);
    return element;
  });
  keepingFocus(list, () => {
    const kept = new Set(elements);
    for (const element of present.values()) if (!kept.has(element)) element.remove();
    elements.forEach((element, at) => list.children[at] !== element && list.insertBefore(element, list.children[at]));
  });
}

/** The first block in sight that survives the change stays where it is on the screen. */
export function keepingPlace(scroller, list, change) {
  const places = [...list.children].map((element) => [element, element.getBoundingClientRect()]);
  const edge = scroller.getBoundingClientRect().top;
  change();
  const [element, before] = places.find(([each, { bottom }]) => each.isConnected && bottom > edge) ?? [];
  if (element) scroller.scrollTop += element.getBoundingClientRect().top - before.top;
}
