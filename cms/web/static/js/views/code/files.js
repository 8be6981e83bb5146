// The tab of files: the tree, then the chosen file's source or a folder's activity, then the inspector.

import { changed, link } from "../../core/address.js";
import { get } from "../../core/api.js";
import { h, keepingFocus, put } from "../../core/dom.js";
import { icon } from "../../core/icons.js";
import { button, empty } from "../../core/parts.js";
import { region } from "../../core/regions.js";
import { feed } from "./feed.js";
import { inspector } from "./inspector.js";
import { ROOT, crumbs, reading, selected } from "./places.js";
import { sourcePane } from "./source.js";
import { fileTree } from "./tree.js";

export function filesTab(page) {
  const [bar, middle] = [h("header.pane-bar"), h(".pane-body", reading())];
  const side = h("aside.card.inspector", { "aria-label": "Inspector" });
  const tree = fileTree(page);
  const element = h(".code-panes", tree.element, h("section.card.pane.middle", bar, middle), side);
  const source = sourcePane(page, middle);
  let view; // what is kept while one path is shown
  let inspecting, asking; // the answer about that path, and the means to call it off

  const fillSide = region(side, page.signal, () =>
    inspecting.then((about) => inspector(about, page, view.unfolded, deepen), nothingKnown),
  );
  const fillMiddle = region(middle, page.signal, async (signal) => {
    const about = await inspecting;
    const isFeed = about.type === "folder" || view.isFeed;
    keepingFocus(bar, () => put(bar, crumbs(page, about.path), actions(about, isFeed)));
    return isFeed ? feed(page, view.isFeed ? ROOT : about.path, view.shown, signal) : source.render(about, signal);
  });

  function actions({ type, path }, isFeed) {
    const to = (href, name, words) => h("a.button.quiet", { href, "data-key": name }, icon(name), words);
    const other = isFeed ? ["", "code", "Source"] : ["activity", "clock", "Activity"];
    const widen = () => element.classList.toggle("wide");
    return [
      type === "file" && to(changed({ tab: other[0] }), other[1], other[2]),
      to(link("graph", { path: path === ROOT ? "" : path }), "graph", "Graph"),
      button("Hide or show the inspector", widen, { look: "quiet widener", icon: "panel", key: "widen" }),
    ];
  }

  const isCurrent = () => view?.path === selected(page) && view.isFeed === (page.params.tab === "activity");

  async function load() {
    const [path, isFeed] = [selected(page), page.params.tab === "activity"];
    if (!isCurrent()) view = { path, isFeed, limit: 20, shown: {}, unfolded: new Set() };
    element.classList.toggle("settled", Boolean(view.isShown));
    asking?.abort();
    asking = new AbortController();
    const signal = AbortSignal.any([page.signal, asking.signal]);
    inspecting = get("/code/inspect", { project: page.project, path, limit: view.limit }, signal);
    await Promise.all([fillMiddle(), fillSide()]);
    if (signal.aborted) return;
    if (!view.isShown) for (const pane of [middle, side]) pane.scrollTo(0, 0);
    view.isShown = true;
    source.follow();
  }

  function deepen() {
    view.limit = 200;
    return load();
  }

  return {
    element,
    async refresh() {
      await tree.refresh(); // first, as it brings the index up to date
      await load();
    },
    follow() {
      tree.follow();
      if (!isCurrent()) load();
      else if (view.isShown) source.follow();
    },
  };
}

/** The middle pane tells of the cause. */
function nothingKnown() {
  return empty("help", "Nothing to inspect");
}
