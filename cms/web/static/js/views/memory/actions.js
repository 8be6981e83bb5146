// What a person can do with a memory or an instinct. Each gives what came of it, or undefined if it is cancelled.

import { ApiError, get, post } from "../../core/api.js";
import { ask } from "../../core/dialogs.js";
import { h, put } from "../../core/dom.js";
import { announce } from "../../core/live.js";
import { button } from "../../core/parts.js";
import { prose } from "../../core/text.js";
import { statusBadge } from "./entry.js";
import { forget } from "./forget.js";
import { detailFields, kindField, reported, textField, typed, valuesOf } from "./form.js";
import { isInstinct, isPutAside, isRefuted, isWaiting } from "./words.js";

const KIND_OF_INSTINCT = { rule: "preference", decision: "decision" };

/** Those that fit the item, each as `{ words, key, icon, look, run }`. */
export function actionsFor(item) {
  const isBelief = item.type !== "document";
  const isLive = isBelief && !isPutAside(item);
  const action = (words, key, icon, act, look) => ({ words, key, icon, look, run: () => act(item) });
  const promotion = isBelief && promotionOf(item);
  return [
    promotion && action(promotion, "p", "check", promote, isWaiting(item) ? "primary" : ""),
    isLive && action("Reject", "r", "close", reject),
    isLive && !isInstinct(item) && action("Edit", "e", "edit", edit),
    isLive && !(item.attached || item.log || item.task) && action("Supersede", "s", "memory", supersede),
    action("Forget", "f", "trash", () => forget(seen(item)), "bad"),
  ].filter(Boolean);
}

/** As small buttons with icons alone, for an entry in another view. */
export function actionButtons(item) {
  const small = ({ words, key, icon, run }) => button(words, run, { look: "quiet", icon, key: `${key}-${item.id}` });
  return actionsFor(item).map(small);
}

/** No one's word makes the code agree, and a finished task is reopened on the stack. */
function promotionOf(item) {
  if (isRefuted(item) || item.task?.state === "done") return null;
  if (isPutAside(item)) return "Restore";
  if (isWaiting(item)) return "Promote";
  return item.decision !== "confirmed" && item.stated_by !== "user" && "Confirm";
}

export async function promote(item) {
  const done = await decide("/review/promote", item);
  const isWithheld = done.status === "stale";
  return reported(done, isWithheld ? "Promoted, but withheld while the code contradicts it." : "Promoted. It is active now.");
}

async function reject(item) {
  return reported(await decide("/review/reject", item), "Rejected. Open it to restore it.");
}

export async function edit(item) {
  const before = valuesOf({ ...item, text: await ownWords(item) });
  const saved = await revise(item, {
    title: "Edit memory",
    content: [textField("Text", "text", before.text), detailFields(before)],
    // What the person left alone is not sent, so it cannot undo a change made elsewhere.
    send(values, seenNow) {
      const changes = Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== before[name]));
      return post("/memories/edit", { ...seenNow, ...typed(changes), project: item.project });
    },
  });
  return saved && reported(saved, "Saved.");
}

async function supersede(item) {
  const fate = isInstinct(item) ? "The instinct is rejected" : "The old one is kept as superseded";
  const stated = await revise(item, {
    title: isInstinct(item) ? "Supersede instinct" : "Supersede memory",
    content: [
      h("p.muted", `State what holds now. ${fate}, and is no longer offered.`),
      textField("Text", "text", await ownWords(item)),
      kindField(isInstinct(item) ? (KIND_OF_INSTINCT[item.kind] ?? "note") : item.kind),
    ],
    action: "Supersede",
    selected: true,
    send: (values, seenNow) => post("/review/supersede", { ...seenNow, ...values }),
  });
  return stated && reported(stated, "Superseded. This holds now:");
}

/** What is shown also says where code has moved to, which must not be saved as the person's words. */
async function ownWords(item) {
  if (item.verdict !== "moved" || isInstinct(item)) return item.text;
  return (await get("/memories/wording", { id: item.id })).text;
}

/** By this the server tells whether it is still what the person saw. */
function seen(item) {
  return { id: item.id, revision: item.revision, seen: isInstinct(item) ? item.text : undefined };
}

/** The item as it is now, if the error is that it has changed. */
async function changedSince(item, error) {
  const now = error.status === 409 && (await get("/show", { id: item.id }).catch(() => null));
  if (!now || JSON.stringify(seen(now)) === JSON.stringify(seen(item))) return null;
  announce(["memory"]);
  return now;
}

async function decide(route, item) {
  try {
    return await post(route, seen(item));
  } catch (error) {
    if (!(await changedSince(item, error))) throw error;
    throw new ApiError("It has changed meanwhile, so nothing was decided. Read it again.", error.status);
  }
}

/** A form whose refusal shows the newer text beside what was typed. Sent again, it goes by that one. */
function revise(item, { content, send, ...rest }) {
  const newer = h(".notice.warn.stack", { hidden: true });
  let latest = item;
  async function submit(values) {
    try {
      return await send(values, seen(latest));
    } catch (error) {
      const now = await changedSince(latest, error);
      if (!now) throw error;
      latest = now;
      put(newer, h(".row", h("strong", "It now reads"), statusBadge(now)), h("p.prose", prose(now.text)));
      newer.hidden = false;
      throw new ApiError("It has changed meanwhile, so nothing was saved. Send yours again if it still holds.");
    }
  }
  return ask({ ...rest, content: [content, newer], submit });
}
