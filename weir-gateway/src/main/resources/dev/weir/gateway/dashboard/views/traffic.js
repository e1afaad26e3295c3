// Figures and charts of one series of the history: the whole gateway's, or a route's.

import { OUTCOMES, recent } from "../data/history.js";
import "../kit/chart.js";
import { h } from "../kit/dom.js";
import { capital, millis, percent, rate, span } from "../kit/format.js";
import { card, empty, note } from "../kit/parts.js";

const MEANINGS = {
  allowed: "served",
  degraded: "fell back",
  refused: "got 429",
  shed: "got 503",
  failed: "errors",
};

export function tiles(series) {
  const now = recent(series);
  const tile = (label, n, about) =>
    h(
      "div",
      { class: n ? null : "zero" },
      h("dt", null, label),
      h("dd", null, h("b", null, rate(n / now.seconds)), h("small", null, "/s"), note(about)),
    );
  return h(
    "dl.tiles",
    null,
    tile(
      "Requests",
      now.all,
      now.other
        ? `${percent(now.other, now.all)} unrouted, invalid or cancelled`
        : `last ${span(now.seconds)}`,
    ),
    OUTCOMES.map((name) =>
      tile(
        [h("i.swatch", { class: name }), capital(name)],
        now[name],
        `${percent(now[name], now.all)} ${MEANINGS[name]}`,
      ),
    ),
  );
}

export function charts(history, series) {
  const times = history.times.map((time) => time / 1000);
  const any = times.length > 1 && series?.p50_ms.some((ms) => ms != null);
  const about = any && `last ${span(times.at(-1) - times[0])}`;
  const chart = (plot) =>
    any
      ? h("weir-chart", { ".plot": { times, ...plot() } })
      : empty("No requests in the last five minutes.");
  return h(
    "div.columns.leaning",
    null,
    card(
      { title: "Requests a second", about },
      chart(() => ({
        stacked: true,
        format: rate,
        series: OUTCOMES.map((name) => ({
          name,
          label: capital(name),
          values: series[name].map((n) => n ?? 0),
        })),
      })),
    ),
    card(
      { title: "Latency", about },
      chart(() => ({
        format: millis,
        series: [
          { name: "p50", label: "Median", values: series.p50_ms },
          { name: "p99", label: "99th percentile", values: series.p99_ms },
        ],
      })),
    ),
  );
}
