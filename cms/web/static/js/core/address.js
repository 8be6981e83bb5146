// Every view has an address, such as #/code?project=/srv/shop&path=cart.py

import { query } from "./api.js";

export function here() {
  const [path, search = ""] = location.hash.slice(1).split(/\?(.*)/s);
  return { view: path.split("/")[1] ?? "", params: Object.fromEntries(new URLSearchParams(search)) };
}

/** The address of a view, in the chosen project unless `params` names another. */
export function link(view, params = {}) {
  const search = query({ project: here().params.project, ...params });
  return `#/${view}${search && `?${search}`}`;
}

/** The present address with some parameters changed. An empty value removes one. */
export function changed(params) {
  const now = here();
  return link(now.view, { ...now.params, ...params });
}

/** With `replace`, the Back button skips the address that is left. */
export function go(address, { replace = false } = {}) {
  if (replace) location.replace(address);
  else location.assign(address);
}

/** Where a hit, a memory or a node of the graph opens, by its `type`. */
export function addressOf({ type, id, path, line, session }) {
  if (type === "session") return link("session", { id });
  if (["command", "call", "observation"].includes(type)) return link("session", { id: session, at: id });
  if (["file", "folder", "symbol"].includes(type)) return link("code", { path, line });
  return link("memory", { id }); // a memory, an instinct or a document
}
