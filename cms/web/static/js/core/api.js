// Calls to the server. The cookie from the first visit lets them in.

export const LOCKED_OUT = "Open the address that `cms ui` last printed, in any tab. This page then goes on by itself.";

export class ApiError extends Error {
  constructor(message, status = 0, field = null) {
    super(message);
    Object.assign(this, { status, field });
  }
}

/** Empty parameters are left out. */
export function get(path, parameters = {}, signal = undefined) {
  return call(`/v1${path}?${query(parameters)}`, { signal });
}

export function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return call(`/v1${path}`, { method: "POST", headers, body: JSON.stringify(body) });
}

export function query(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value || value === 0);
  return new URLSearchParams(given).toString();
}

async function call(address, options) {
  let response;
  try {
    response = await fetch(address, options);
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new ApiError("The server does not answer. Is `cms ui` still running?");
  }
  if (response.ok) return response.json();
  if (response.status === 401) throw new ApiError(LOCKED_OUT, 401);
  const answer = await response.json().catch(() => ({}));
  throw new ApiError(answer.detail ?? response.statusText, response.status, answer.field);
}
