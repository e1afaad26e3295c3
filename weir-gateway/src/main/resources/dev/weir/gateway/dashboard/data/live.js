// What the gateway last said. It is asked once a second, and not at all while the tab is hidden.

import { redraw } from "../kit/redraw.js";
import { panels } from "../panels.js";
import { json } from "./api.js";
import { extended, NO_HISTORY, RECENT_SECONDS } from "./history.js";

const EVERY_MS = 1000;
const PATIENCE_MS = 5000;
const STALE_MS = 4000;

export const live = {
  /** The last answer, whatever it was narrowed to. */
  status: null,
  /** Whether `status` and `history` hold what the present view asked for. */
  fits: false,
  /** A status from up to RECENT_SECONDS before, which tells what has changed. */
  earlier: null,
  history: NO_HISTORY,
  heardAt: 0,
  failure: null,
};

let wanted = {};
let statuses = [];
let round = 0;
let timer;

export const isStale = () => live.failure != null || Date.now() - live.heardAt > STALE_MS;

/** Follows the rows whose names hold `match`, and the history of `route` or else of the busiest. */
export function follow({ match = null, rows = null, route = null }, { keepShowing = false } = {}) {
  if (route !== wanted.route) live.history = NO_HISTORY;
  if (match !== wanted.match || route !== wanted.route) live.fits &&= keepShowing;
  wanted = { match, rows, route };
  return refresh();
}

/** Asks now. An answer to any earlier round is dropped, since it may predate a change. */
export async function refresh() {
  const mine = ++round;
  clearTimeout(timer);
  if (document.hidden) return;
  timer = setTimeout(redraw, STALE_MS);
  const get = (path, query) => json("GET", path, { query, patience: PATIENCE_MS });
  try {
    const status = await get("/api/status", { match: wanted.match, rows: wanted.rows });
    const restarted = status.started_at !== live.status?.started_at;
    const known = restarted ? NO_HISTORY : live.history;
    const route = status.routes.some(({ name }) => name === wanted.route) ? wanted.route : null;
    const [more] = await Promise.all([
      get("/api/history", { route, since: known.times.at(-1) }),
      ...panels.map((panel) => panel.poll()),
    ]);
    if (mine !== round) return;
    const since = status.now - RECENT_SECONDS * 1000;
    statuses = [
      ...statuses.filter((old) => !restarted && old.now >= since).slice(-RECENT_SECONDS),
      status,
    ];
    const history = extended(known, more);
    Object.assign(live, {
      status,
      history,
      earlier: statuses[0],
      fits: true,
      failure: null,
      heardAt: Date.now(),
    });
  } catch (failure) {
    if (mine !== round) return;
    live.failure = failure;
  }
  clearTimeout(timer);
  timer = setTimeout(refresh, EVERY_MS);
  redraw();
}

document.addEventListener("visibilitychange", () => {
  redraw();
  refresh();
});
