// The first screen: what is broken, and who is being refused and why.

import { liftButton } from "../acts/switches.js";
import { findings } from "../data/findings.js";
import { recent, RECENT_SECONDS } from "../data/history.js";
import { isStale } from "../data/live.js";
import { href } from "../data/place.js";
import { h } from "../kit/dom.js";
import { count, percent, plural } from "../kit/format.js";
import { icon } from "../kit/icons.js";
import { button, card } from "../kit/parts.js";
import { redraw } from "../kit/redraw.js";
import { breakerEvents } from "./breaker.js";
import { mostRefused } from "./callers.js";
import { routeTable } from "./routes.js";
import { charts, tiles } from "./traffic.js";

const FEW = 5;
let showAll = false;

export const overview = {
  title: "Overview",
  draw: (live) => [
    verdict(live),
    tiles(live.history.total),
    charts(live.history, live.history.total),
    h(
      "div.columns",
      null,
      mostRefused(live.status, FEW, h("a", { href: href("callers") }, "All clients")),
      card(
        { title: "Breakers", about: "latest changes" },
        breakerEvents(live.status.breakers, FEW, { named: true }),
      ),
    ),
    card(
      {
        title: "Busiest routes",
        end: h("a", { href: href("routes") }, `All ${plural(live.status.matched.routes, "route")}`),
      },
      routeTable(
        live.status.routes.toSorted((a, b) => b.per_second - a.per_second).slice(0, 2 * FEW),
        live.history,
        {},
      ),
    ),
  ],
};

function verdict(live) {
  const found = findings(live);
  const [tone, headline] = summary(found, live);
  // However much is broken, the first screen also says who is being refused.
  const few = found.filter((one, i) => i < FEW || one === found.find(({ refusal }) => refusal));
  const toggle = () => {
    showAll = !showAll;
    redraw();
  };
  return h(
    "section.verdict",
    { class: tone, "aria-label": "What is happening" },
    h("header", null, icon(tone), h("h1", null, isStale() && "Last known: ", headline)),
    h("ul", null, (showAll ? found : few).map(finding)),
    found.length > few.length &&
      h(
        "div.finding",
        null,
        button(showAll ? "Show fewer" : `Show ${count(found.length - few.length)} more`, toggle),
      ),
  );
}

function summary(found, { history, status }) {
  const now = recent(history.total);
  const broken = found.filter(({ tone }) => tone === "bad").length;
  const refused = `${percent(now.refused, now.all)} of requests are being refused`;
  if (status.maintenance) return ["bad", "Under maintenance: no request is served"];
  if (broken)
    return [
      "bad",
      `${plural(broken, "thing is", "things are")} broken${now.refused ? `, and ${refused}` : ""}`,
    ];
  if (now.refused) return ["warn", refused];
  if (found.length) return ["warn", `${plural(found.length, "thing")} to keep an eye on`];
  return now.all
    ? ["good", "All clear: nothing is broken, and nobody is refused"]
    : ["idle", `No requests in the last ${RECENT_SECONDS} seconds`];
}

const finding = ({ key, tone, title, detail, link, override }) =>
  h(
    "li.finding",
    { key, class: tone },
    icon(tone),
    h("div", null, h("strong", null, title), " ", detail),
    link && h("a", { href: link[1] }, link[0], " ›"),
    override && liftButton(override),
  );
