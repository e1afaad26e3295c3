// The gateway's last five minutes, of which the page fetches only what is new.

import { sum } from "../kit/format.js";

export const KEPT_SECONDS = 300;

/** What the page means by "now". */
export const RECENT_SECONDS = 10;

export const OUTCOMES = ["allowed", "degraded", "refused", "shed", "failed"];

export const NO_HISTORY = { times: [], total: {}, routes: new Map() };

export function extended(history, more) {
  const all = [...history.times, ...more.times];
  const from = Math.max(
    0,
    all.findIndex((time) => time > all.at(-1) - KEPT_SECONDS * 1000),
  );
  const joined = (before, after) =>
    Object.fromEntries(
      Object.keys(more.total).map((name) => [
        name,
        [
          ...(before?.[name] ?? history.times.map(() => null)),
          ...(after?.[name] ?? more.times.map(() => null)),
        ].slice(from),
      ]),
    );
  const added = new Map(Object.entries(more.routes));
  const routes = [...new Set([...history.routes.keys(), ...added.keys()])]
    .map((name) => [name, joined(history.routes.get(name), added.get(name))])
    .filter(([, series]) => series.allowed.some((value) => value != null));
  return {
    times: all.slice(from),
    total: joined(history.total, more.total),
    routes: new Map(routes),
  };
}

/** Requests by outcome in the last few seconds of a series, with `all` and the `seconds` covered. */
export function recent(series, seconds = RECENT_SECONDS) {
  const last = (name) => series?.[name]?.slice(-seconds) ?? [];
  const counts = Object.fromEntries([...OUTCOMES, "other"].map((name) => [name, sum(last(name))]));
  return { ...counts, all: sum(Object.values(counts)), seconds: last("allowed").length || 1 };
}
