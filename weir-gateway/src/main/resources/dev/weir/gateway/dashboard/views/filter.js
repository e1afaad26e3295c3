// Lists can run to thousands of rows, so the gateway filters them and sends the first hundred.

import { follow } from "../data/live.js";
import { here, href } from "../data/place.js";
import { h } from "../kit/dom.js";
import { count } from "../kit/format.js";
import { VERBATIM } from "../kit/parts.js";

export const matching = ({ match }) => ({ match: match?.trim() || null });

export function filter(what, query) {
  const oninput = ({ target: { value: match } }) => {
    history.replaceState(null, "", href(here().view, match ? { match } : {}));
    follow(matching({ match }), { keepShowing: true });
  };
  const label = `Filter ${what}`;
  return h("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    ".value": query.match ?? "",
    oninput,
    ...VERBATIM,
  });
}

export const shownOf = (rows, matched) =>
  matched > rows.length &&
  `Showing ${count(rows.length)} of ${count(matched)}: those in trouble, then the busiest. Filter to find the rest.`;

export const noneOf = (what, { match }) =>
  match ? `No ${what} has “${match}” in its name.` : `The policy has no ${what}s.`;
