// Announced changes. One to a protected path waits here for a person's word.

import { link } from "../../core/address.js";
import { get, post } from "../../core/api.js";
import { ask, field, toast } from "../../core/dialogs.js";
import { h } from "../../core/dom.js";
import { ago, count } from "../../core/format.js";
import { icon } from "../../core/icons.js";
import { announce } from "../../core/live.js";
import { badge, button } from "../../core/parts.js";
import { projectName } from "../../core/projects.js";
import { region } from "../../core/regions.js";

export function leaseBoard(page) {
  const element = h("section.leases", { "aria-label": "Announced changes" });
  const refresh = region(element, page.signal, async (signal) => {
    const { items } = await get("/leases", { project: page.project, limit: 500 }, signal);
    const { pending = [], open = [] } = Object.groupBy(items, (each) =>
      each.status === "pending" ? "pending" : "open",
    );
    const summary = h("summary", { "data-key": "open-leases" }, `${count(open.length, "announced change")} under way`);
    const isOpen = element.querySelector("details")?.open;
    return [
      pending.map((lease) => waiting(lease, page)),
      open.length > 0 &&
        h(
          "details",
          { open: isOpen },
          summary,
          h(
            "ul.card.list",
            open.map((e) => underWay(e, page)),
          ),
        ),
    ];
  });
  page.onChange(["guard"], refresh);
  refresh();
  return element;
}

function waiting(lease, page) {
  const rules = lease.rules.map((rule) => h("span", `Protected: ${rule.reason}`));
  return h(
    "article.card.lease.warn",
    { "aria-label": `Waiting to ${lease.action} ${lease.path}` },
    icon("lock"),
    h(
      ".grow",
      h("p", h("strong", "Waiting for your approval"), " to ", deed(lease, page), ": ", h("bdi", lease.reason)),
      h(".facts", rules, expiry(lease)),
    ),
    h(
      ".row",
      button("Decline", () => decline(lease), { key: `decline-${lease.id}` }),
      button("Approve", () => approve(lease), { look: "primary accent", icon: "check", key: `approve-${lease.id}` }),
    ),
  );
}

function underWay(lease, page) {
  const words = h("span.grow", deed(lease, page), ": ", h("bdi", lease.reason));
  return h("li.row", badge(lease.status), words, h(".facts", expiry(lease)));
}

function deed({ action, path, destination, project }, page) {
  const place = h("a.mono", { href: link("code", { project, path }) }, path);
  const to = destination && [" to ", h("span.mono", destination)];
  return [`${action} `, place, to, project !== page.project && ` in ${projectName(project)}`];
}

function expiry({ expires }) {
  return h("span", `Expires ${ago(expires).replace("just now", "within a minute")}`);
}

async function approve(lease) {
  await post("/leases/approve", { id: lease.id }).finally(() => announce(["guard"]));
  toast("Approved. The guard lets this one change through.", "good");
}

async function decline(lease) {
  const isDone = await ask({
    title: "Decline this change",
    content: [
      h("p.prose", `The guard will go on refusing to ${lease.action} ${lease.path}.`),
      field("Why, for the file's history (optional)", "reason", h("input", { maxlength: 400 })),
    ],
    action: "Decline",
    submit: ({ reason }) => post("/leases/decline", { id: lease.id, reason }),
  });
  announce(["guard", "code"]);
  if (isDone) toast("Declined.");
}
