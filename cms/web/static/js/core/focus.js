// When the focused element goes, the focus passes to the nearest part of the page that held it.
// It never passes to another control, which a second Enter would then press.

let lineage = []; // the element that last had the focus, and all that held it

/** Whether the focus is on nothing in particular, so that a view may move it. */
export function isFocusFree() {
  const { activeElement } = document;
  return activeElement.matches("body, main, .holds-focus") || !activeElement.checkVisibility();
}

export function watchFocus() {
  addEventListener("focusin", (event) => {
    if (!event.target.closest("dialog")) lineage = event.composedPath().filter((each) => each.closest?.("#view"));
  });
  const soon = () => setTimeout(rescue); // a view that knows a better place goes first
  addEventListener("focusout", soon); // it may have been hidden
  new MutationObserver(soon).observe(document.body, { childList: true, subtree: true });
}

function rescue() {
  if (document.activeElement !== document.body || document.querySelector("dialog")) return;
  const [last, ...holders] = lineage.splice(0);
  if (!last || last.checkVisibility()) return;
  const holder = holders.find((each) => each.checkVisibility() && each.offsetHeight > 0);
  if (holder && !holder.hasAttribute("tabindex")) lendTabindex(holder);
  holder?.focus({ preventScroll: true });
}

function lendTabindex(holder) {
  function takeBack() {
    if (document.activeElement === holder) return; // only the window has lost the focus
    holder.removeAttribute("tabindex");
    holder.classList.remove("holds-focus");
    holder.removeEventListener("blur", takeBack);
  }
  holder.tabIndex = -1;
  holder.classList.add("holds-focus");
  holder.addEventListener("blur", takeBack);
}
