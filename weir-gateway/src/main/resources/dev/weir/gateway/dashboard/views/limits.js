import { overrideOf, switchButtons } from "../acts/switches.js";
import { allowance } from "../data/findings.js";
import { h } from "../kit/dom.js";
import { plural } from "../kit/format.js";
import { badge, card, figure, heading, note, table } from "../kit/parts.js";
import { filter, matching, noneOf, shownOf } from "./filter.js";

export const limits = {
  title: "Limits",
  wants: matching,
  draw: ({ status }, query) => [
    heading(
      "Limits",
      "Decisions on this node since it started. A shadow limit counts, and refuses nobody.",
      filter("limits", query),
    ),
    card(
      {
        title: plural(status.matched.limits, "limit"),
        about: shownOf(status.limits, status.matched.limits),
      },
      limitTable(status.limits, noneOf("limit", query)),
    ),
  ],
};

export function limitTable(rows, otherwise) {
  const decided = (title, name, kind = "number wide") => [
    title,
    ({ decisions }) => figure(decisions[name]),
    kind,
  ];
  return table(
    rows,
    ({ name }) => name,
    [
      ["Limit", (limit) => [h("b", null, limit.name), note(allowance(limit))], "name"],
      [
        "Counted",
        ({ algorithm, shared }) => [algorithm, note(shared ? "across the fleet" : "on this node")],
        "wide",
      ],
      decided("Allowed", "allowed"),
      decided("Delayed", "delayed"),
      decided("Would refuse", "shadow_refused"),
      decided("Refused", "refused", "number"),
      ["Mode", mode, "number mode"],
    ],
    otherwise,
  );
}

function mode({ name, mode }) {
  const tone = overrideOf("mode", name) ? "warn" : mode === "shadow" ? "idle" : "good";
  const other = mode === "shadow" ? "enforce" : "shadow";
  return h(
    "div.row",
    null,
    badge(tone, mode === "shadow" ? "Shadow" : "Enforced"),
    switchButtons("mode", name, other),
  );
}
