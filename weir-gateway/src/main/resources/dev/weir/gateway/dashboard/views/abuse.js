// The callers that `abuse` has flagged, why, and a way to let each go.

import { spareButton, switchButtons } from "../acts/switches.js";
import { href } from "../data/place.js";
import { h } from "../kit/dom.js";
import { clock, count, plural, span } from "../kit/format.js";
import { badge, card, code, empty, figure, heading, note, table } from "../kit/parts.js";
import { filter, matching } from "./filter.js";

const FEW = 5;

export const abuse = {
  title: "Flagged clients",
  under: "callers",
  wants: matching,
  draw: ({ status }, query) =>
    status.abuse
      ? [
          heading("Flagged clients", terms(status.abuse), filter("clients", query)),
          card(
            {
              title: plural(status.abuse.matched, "flag"),
              about:
                status.abuse.matched > status.abuse.flags.length &&
                `Showing the ${count(status.abuse.flags.length)} most refused. Filter to find the rest.`,
              end: mode(status.abuse),
            },
            flagTable(status, status.abuse.flags, query.match),
          ),
        ]
      : [heading("Flagged clients"), empty("The policy has no abuse setting.")],
};

/** The few most refused, for a page about other things. */
export const flagged = (status) =>
  status.abuse &&
  card(
    {
      title: "Flagged clients",
      about: status.abuse.mode === "shadow" && "in shadow mode, so none is refused for it",
      end: h("a", { href: href("abuse") }, `All flags (${count(status.abuse.matched)})`),
    },
    flagTable(status, status.abuse.flags.toSorted((a, b) => over(b) - over(a)).slice(0, FEW)),
  );

const over = (flag) => flag.refused + flag.shadow_refused;

const terms = (abuse) =>
  `On this node. Each ${abuse.mode === "shadow" ? "would be" : "is"} limited to ${abuse.rate}, until it has kept within that for ${abuse.for}.`;

function mode({ mode }) {
  const inShadow = mode === "shadow";
  return h(
    "div.row",
    null,
    inShadow ? badge("idle", "Shadow") : badge("good", "Enforced"),
    switchButtons("mode", "abuse", inShadow ? "enforce" : "shadow"),
  );
}

function flagTable({ abuse, now }, flags, match) {
  const [title, refusals] =
    abuse.mode === "shadow" ? ["Would refuse", "shadow_refused"] : ["Refused", "refused"];
  return table(
    flags,
    ({ caller }) => caller,
    [
      [
        "Client and reason",
        ({ caller, reason }) => [h("b", null, code(caller)), h("div.name", null, reason)],
      ],
      [
        "Ends in",
        (flag) => [span((flag.expires_at - now) / 1000), note(`since ${clock(flag.flagged_at)}`)],
        "number wide",
      ],
      [title, (flag) => figure(flag[refusals]), "number"],
      ["", ({ caller }) => spareButton(caller), "number"],
    ],
    match ? `No flagged client has “${match}” in its name.` : "Nobody is flagged.",
  );
}
