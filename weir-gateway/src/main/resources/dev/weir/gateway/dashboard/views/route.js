// One route: its charts, its breaker, its own limits and its switches.

import { switchButtons } from "../acts/switches.js";
import { href } from "../data/place.js";
import { h } from "../kit/dom.js";
import { card, empty, heading } from "../kit/parts.js";
import { breakerCard } from "./breaker.js";
import { limitTable } from "./limits.js";
import { stateBadges } from "./routes.js";
import { charts, tiles } from "./traffic.js";

export const route = {
  title: "Route",
  under: "routes",
  wants: ({ name }) => ({ match: name, rows: 10_000, route: name }),
  draw({ status, history }, { name }) {
    const route = status.routes.find((route) => route.name === name);
    if (!route)
      return empty(
        `The policy has no route “${name}”. `,
        h("a", { href: href("routes") }, "See those that it has."),
      );
    const series = history.routes.get(name);
    const about = [
      route.group && `In the group ${route.group}.`,
      route.upstreams.length > 0 && `Sent to ${route.upstreams.join(", ")}.`,
    ];
    const own = status.limits.filter((limit) => limit.name.startsWith(`${name}/`));
    return [
      heading(
        [name, " ", stateBadges(route)],
        about.filter(Boolean).join(" "),
        switchButtons("enabled", name, !route.enabled),
      ),
      tiles(series),
      charts(history, series),
      breakerCard(
        status.breakers.find((breaker) => breaker.route === name),
        status,
      ),
      card(
        { title: "Its own limits", end: h("a", { href: href("limits") }, "All limits") },
        limitTable(own, "This route has no limits of its own."),
      ),
    ];
  },
};
