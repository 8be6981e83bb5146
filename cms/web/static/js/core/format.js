// Numbers, times and names as people read them.

const UNITS = { year: 31536000, month: 2592000, week: 604800, day: 86400, hour: 3600, minute: 60 };
const relative = new Intl.RelativeTimeFormat("en");

export function ago(time) {
  const seconds = (new Date(time) - Date.now()) / 1000;
  const found = Object.entries(UNITS).find(([, size]) => Math.abs(seconds) >= size);
  return found ? relative.format(Math.trunc(seconds / found[1]), found[0]) : "just now";
}

export const number = (value) => value.toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;
export const lastName = (path) => path.split("/").findLast(Boolean) ?? path;
export const spaced = (name) => name.replaceAll("_", " ");
export const capital = (words) => words.charAt(0).toUpperCase() + words.slice(1);
