// What the server pushes. A `change` names its topics: "history", "memory", "code", "guard" or
// "telemetry". It carries no data, so a view asks again for what it shows.

import { get } from "./api.js";

const RETRY_MS = 2000;

const events = new EventTarget();
let source = null;

/** The changes that come while the listener's promise is open cause one more call, and not one each. */
export function onChange(topics, listener, signal) {
  let [turn, isWaiting] = [Promise.resolve(), false];
  function take() {
    isWaiting = false;
    return signal?.aborted || listener();
  }
  function filtered({ detail }) {
    if (isWaiting || (detail && !topics.some((topic) => detail.includes(topic)))) return;
    isWaiting = true;
    turn = turn.then(take).catch(reportError);
  }
  events.addEventListener("change", filtered, { signal });
}

/** After a change that this page made. Without topics, anything may have changed. */
export function announce(topics = null) {
  events.dispatchEvent(new CustomEvent("change", { detail: topics }));
}

/** `onState` is told "live", "syncing", "offline", or "locked" while the browser lacks this run's cookie. */
export function connect(onState) {
  let hasMissed = false;
  let retry;
  const follow = () => {
    clearTimeout(retry);
    source?.close();
    // A browser allows six connections to a server, so a hidden tab gives its own up.
    if (document.hidden) return void (hasMissed = true);
    source = new EventSource("/v1/events");
    source.addEventListener("change", ({ data }) => announce(JSON.parse(data).topics));
    source.addEventListener("state", ({ data }) => onState(JSON.parse(data).state));
    source.onopen = () => {
      onState("live");
      if (hasMissed) announce();
      hasMissed = false;
    };
    // An EventSource gives up on a refusal, and does not say what that was.
    source.onerror = async ({ target }) => {
      target.close();
      hasMissed = true;
      const failure = await get("/projects", { limit: 1 }).catch((error) => error);
      if (target !== source) return;
      onState(failure.status === 401 ? "locked" : "offline");
      retry = setTimeout(follow, RETRY_MS);
    };
  };
  document.addEventListener("visibilitychange", follow);
  follow();
}
