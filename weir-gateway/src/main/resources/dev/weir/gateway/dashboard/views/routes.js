import { overrideOf, switchButtons } from "../acts/switches.js";
import { OUTCOMES, recent } from "../data/history.js";
import { href } from "../data/place.js";
import { h } from "../kit/dom.js";
import { capital, millis, percent, plural, rate } from "../kit/format.js";
import { badge, bar, card, figure, heading, note, table } from "../kit/parts.js";
import { breakerBadge } from "./breaker.js";
import { filter, matching, noneOf, shownOf } from "./filter.js";

export const routes = {
  title: "Routes",
  wants: matching,
  draw: ({ status, history }, query) => [
    heading(
      "Routes",
      "Traffic over the last ten seconds. Choose a route for its charts and its breaker.",
      filter("routes", query),
      switchButtons("maintenance", null, !status.maintenance),
    ),
    card(
      {
        title: plural(status.matched.routes, "route"),
        about: shownOf(status.routes, status.matched.routes),
      },
      routeTable(status.routes, history, query, [
        "Switch",
        ({ name, enabled }) => switchButtons("enabled", name, !enabled),
        "number wide",
      ]),
    ),
  ],
};

export function routeTable(list, history, query, ...more) {
  const rows = list.map((route) => ({ ...route, now: recent(history.routes.get(route.name)) }));
  const share = (name) => [
    capital(name),
    ({ now }) => figure(now[name], (n) => percent(n, now.all)),
    "number wide",
  ];
  return table(
    rows,
    ({ name }) => name,
    [
      [
        "Route",
        ({ name, group }) => [
          h("a", { href: href("route", { name }) }, name),
          group && note(`in ${group}`),
        ],
      ],
      ["State", (route) => h("div.row", null, stateBadges(route))],
      [
        "Req/s",
        ({ now, per_second }) =>
          figure(now.all ? now.all / now.seconds : Math.round(per_second * 10) / 10, rate),
        "number",
      ],
      [
        "Outcomes",
        ({ now }) => bar(...OUTCOMES.map((name) => [name, now[name] / now.all])),
        "outcomes",
      ],
      ...OUTCOMES.slice(1).map(share),
      ["p99", ({ latency_ms }) => figure(latency_ms?.p99, millis), "number wide"],
      ...more,
    ],
    noneOf("route", query),
  );
}

export function stateBadges({ name, enabled, maintenance, breaker }) {
  const held = overrideOf("breaker", name) != null;
  const badges = [
    maintenance && badge("warn", "Maintenance"),
    !enabled && badge("warn", "Off"),
    breaker && (breaker !== "closed" || held) && breakerBadge(breaker, held, "Breaker "),
  ];
  return badges.some(Boolean) ? badges : badge("good", "On");
}
