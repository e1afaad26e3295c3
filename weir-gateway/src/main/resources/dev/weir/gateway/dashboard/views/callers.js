// Who is busiest, who is refused, whom shadow limits would refuse, and how long callers must wait.

import { allowance } from "../data/findings.js";
import { href } from "../data/place.js";
import { h } from "../kit/dom.js";
import { count, span, sum } from "../kit/format.js";
import { bar, card, code, empty, heading, note, table } from "../kit/parts.js";
import { flagged } from "./abuse.js";
import { counterCard, lookUp } from "./counter.js";

const LATELY = "last one to two minutes";

export const callers = {
  title: "Clients",
  enter: lookUp,
  draw: ({ status }, query) => [
    heading(
      "Clients",
      "As this node saw them. Counts are estimates, and keys from headers, cookies, queries and bodies are hashed.",
    ),
    counterCard(status, query),
    flagged(status),
    h(
      "div.columns",
      null,
      mostRefused(status, 10),
      card(
        { title: "Busiest", about: LATELY },
        ranking(
          status.limits,
          "busiest",
          "Requests",
          "allowed",
          10,
          "No limit has counted a client lately.",
        ),
      ),
      shadows(status),
      card(
        { title: "Retry-After", about: "values sent since the start" },
        spread(status.retry_after),
      ),
    ),
  ],
};

export const mostRefused = ({ limits }, most, end) =>
  card(
    { title: "Most refused", about: LATELY, end },
    ranking(
      limits.filter(({ mode }) => mode === "enforce"),
      "most_refused",
      "Refused",
      "refused",
      most,
      "No client has been refused lately.",
    ),
  );

function shadows({ limits }) {
  const shadow = limits.filter(({ mode }) => mode === "shadow");
  const all = sum(shadow.map(({ decisions }) => decisions.shadow_refused));
  return card(
    {
      title: "Shadow limits would have refused",
      about: shadow.length > 0 && `${count(all)} since the start`,
    },
    ranking(
      shadow,
      "most_refused",
      "Lately",
      "idle",
      10,
      shadow.length ? "No single client, lately." : "No limit is in shadow mode.",
    ),
  );
}

function ranking(limits, list, title, colour, most, otherwise) {
  const rows = limits
    .flatMap((limit) => limit[list].map((caller) => ({ ...caller, limit })))
    .sort((a, b) => b.count - a.count)
    .slice(0, most);
  return table(
    rows,
    ({ limit, id }) => `${limit.name} ${id}`,
    [
      [
        "Client",
        ({ key, id, limit }) =>
          h("a", { href: href("callers", { limit: limit.name, key: id }) }, code(key)),
      ],
      ["Limit", ({ limit }) => [limit.name, note(allowance(limit))], "name"],
      ["", (row) => bar([colour, row.count / rows[0].count]), "outcomes wide"],
      [title, (row) => count(row.count), "number"],
    ],
    otherwise,
  );
}

function spread(buckets) {
  const most = Math.max(...buckets.map((bucket) => bucket.count));
  if (!most) return empty("No client has been told to wait.");
  const used = buckets.slice(
    0,
    Math.max(6, buckets.findLastIndex((bucket) => bucket.count > 0) + 1),
  );
  const column = (bucket) =>
    h(
      "li",
      { class: bucket.count ? null : "zero" },
      h("b", null, count(bucket.count)),
      h("i", { "--share": bucket.count / most }),
      h("span", null, bucket.up_to == null ? "longer" : `≤ ${span(bucket.up_to)}`),
    );
  return h("ol.spread", null, used.map(column));
}
