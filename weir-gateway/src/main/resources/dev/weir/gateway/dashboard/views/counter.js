// One caller's counters: looking them up, and resetting them.

import { unlock } from "../acts/unlock.js";
import { json } from "../data/api.js";
import { here, href } from "../data/place.js";
import { confirm, toast } from "../kit/dialog.js";
import { h } from "../kit/dom.js";
import { clock, count, date } from "../kit/format.js";
import {
  banner,
  bar,
  button,
  card,
  code,
  field,
  form,
  note,
  table,
  VERBATIM,
} from "../kit/parts.js";
import { redraw } from "../kit/redraw.js";

/** {asked}, and then its `answer` and when that came, or its `failure`. */
let lookup = {};

export async function lookUp({ limit, key }) {
  const mine = (lookup = { asked: { limit, key: key || null } });
  if (!limit) return;
  try {
    mine.answer = await json("GET", "/api/counters", { query: mine.asked });
    mine.at = Date.now();
  } catch (failure) {
    mine.failure = failure.message;
  }
  redraw();
}

export function counterCard({ limits }, query) {
  const { answer, failure } = lookup;
  const submit = ({ limit, key }) => {
    history.replaceState(null, "", href("callers", { limit: limit.trim(), key }));
    lookUp(here().query);
  };
  return card(
    { title: "One client" },
    form(
      "form.row",
      submit,
      field(
        "Limit",
        h("input", {
          name: "limit",
          list: "limit-names",
          required: true,
          placeholder: limits[0]?.name,
          ".value": query.limit ?? "",
          ...VERBATIM,
        }),
      ),
      field(
        "Key",
        h("input", {
          name: "key",
          placeholder: "203.0.113.7",
          ".value": query.key ?? "",
          ...VERBATIM,
        }),
      ),
      h("button", null, "Look up"),
    ),
    h(
      "datalist",
      { id: "limit-names" },
      limits.map(({ name }) => h("option", { key: name, value: name })),
    ),
    failure && banner("bad", failure),
    answer && counters(lookup, limits),
  );
}

function counters({ asked, answer, at }, limits) {
  const known = limits
    .flatMap((limit) => [...limit.most_refused, ...limit.busiest])
    .find(({ id }) => id === answer.id);
  const who = known?.key ?? answer.key ?? asked.key ?? "Everyone";
  return [
    h(
      "div.heading",
      null,
      h("div", null, h("strong", null, code(who)), " ", note(`as of ${clock(at)}`)),
      button("Reset counters", () => reset(asked, who)),
    ),
    table(
      answer.counters,
      ({ rate }) => rate,
      [
        ["Rate", ({ rate }) => rate],
        [
          "",
          ({ used, limit, remaining }) =>
            bar([remaining ? "allowed" : "refused", Math.min(1, used / limit)]),
          "outcomes wide",
        ],
        ["Used", ({ used, limit }) => `${count(used)} of ${count(limit)}`, "number"],
        ["Left", ({ remaining }) => count(remaining), "number"],
        [
          "Fully reset",
          ({ used, reset_at }) => (used && reset_at ? date(reset_at) : "–"),
          "number wide",
        ],
      ],
      "This client has used nothing.",
    ),
  ];
}

async function reset(asked, who) {
  if (!(await unlock())) return;
  confirm({
    title: "Reset this client?",
    body: h(
      "p",
      null,
      code(who),
      ` gets the whole allowance of ${asked.limit} back. This cannot be undone.`,
    ),
    action: "Reset",
    danger: true,
    async run() {
      lookup = {
        asked,
        answer: await json("DELETE", "/api/counters", { query: asked }),
        at: Date.now(),
      };
      toast("The counters are reset.");
      redraw();
    },
  });
}
