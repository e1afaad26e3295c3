// A breaker's state, and the reason for each change.

import { switchButtons } from "../acts/switches.js";
import { KEPT_SECONDS } from "../data/history.js";
import { href } from "../data/place.js";
import { h } from "../kit/dom.js";
import { capital, clock, count, date } from "../kit/format.js";
import { badge, card, empty, note } from "../kit/parts.js";

const TONES = { closed: "good", "half-open": "warn", open: "bad" };

export const breakerBadge = (state, held = false, prefix = "") =>
  badge(
    held && state === "closed" ? "warn" : TONES[state],
    capital(`${prefix}${held ? "held " : ""}${state}`),
  );

export function breakerCard(breaker, status) {
  if (!breaker) return card({ title: "Breaker" }, empty("This route has no breaker."));
  const { success, failure, rejected } = breaker.calls;
  return card(
    {
      title: "Breaker",
      about: breakerBadge(breaker.state, breaker.forced),
      end: h("div.row", null, switchButtons("breaker", breaker.route, "open", "closed")),
    },
    timeline(breaker, status),
    note(
      `Calls since the start: ${count(success)} succeeded, ${count(failure)} failed, ${count(rejected)} rejected.`,
    ),
    breakerEvents([breaker], Infinity),
  );
}

/** Newest first. */
export function breakerEvents(breakers, most, { named = false } = {}) {
  const events = breakers
    .flatMap(({ route, timeline }) => timeline.map((change) => ({ route, ...change })))
    .sort((a, b) => a.at - b.at)
    .reverse()
    .slice(0, most);
  if (!events.length)
    return empty(breakers.length ? "No change since the start." : "No route has a breaker.");
  const event = ({ route, at, to, reason }) =>
    h(
      "li",
      null,
      h("time", { title: date(at) }, clock(at)),
      h("div", null, breakerBadge(to)),
      h(
        "div",
        null,
        named
          ? [h("a", { href: href("route", { name: route }) }, route), ": ", reason]
          : capital(reason),
      ),
    );
  return h("ol.events", null, events.map(event));
}

/** A picture of the states over the time that the charts cover. */
function timeline({ state, timeline }, { now, started_at }) {
  const start = Math.max(started_at, now - KEPT_SECONDS * 1000);
  const changes = timeline.filter(({ at }) => at > start);
  const spans = [{ at: start, to: changes[0]?.from ?? state }, ...changes];
  const piece = ({ at, to }, i) =>
    h("i", {
      class: TONES[to],
      title: `${capital(to)} from ${clock(at)}`,
      "--share": (spans[i + 1]?.at ?? now) - at + 1,
    });
  return [
    h("div.timeline", { "aria-hidden": "true" }, spans.map(piece)),
    h("div.ends", { "aria-hidden": "true" }, note(clock(start)), note("now")),
  ];
}
