// Numbers and times as people read them.

const whole = new Intl.NumberFormat("en");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const count = (n) => (n < 100_000 ? whole : compact).format(Math.round(n));

export function rate(perSecond) {
  if (perSecond > 0 && perSecond < 0.1) return "<0.1";
  return perSecond < 10 ? String(Number(perSecond.toFixed(1))) : count(perSecond);
}

export function percent(part, all) {
  const share = all > 0 ? (100 * part) / all : 0;
  if (share > 0 && share < 1) return "<1%";
  return share > 99 && share < 100 ? ">99%" : `${Math.round(share)}%`;
}

export function millis(ms) {
  if (ms == null) return "–";
  return ms >= 1000 ? `${rate(ms / 1000)} s` : `${rate(ms)} ms`;
}

export function span(seconds) {
  if (seconds < 60) return `${Math.max(0, Math.round(seconds))} s`;
  if (seconds < 3600) return `${Math.round(seconds / 60)} min`;
  return seconds < 48 * 3600
    ? `${Math.round(seconds / 3600)} h`
    : `${Math.round(seconds / 86400)} days`;
}

export const clock = (time) => new Date(time).toLocaleTimeString("en-GB");

export const date = (time) =>
  new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "medium" });

export const plural = (n, one, many = `${one}s`) => `${count(n)} ${n === 1 ? one : many}`;

export const words = (name) => name.replaceAll("_", " ");

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const sum = (numbers) => numbers.reduce((total, n) => total + n, 0);
