// What a request would meet. Nothing is sent upstream, and nothing is charged.

import { json } from "../data/api.js";
import { href } from "../data/place.js";
import { h } from "../kit/dom.js";
import { capital, words } from "../kit/format.js";
import { badge, banner, card, empty, facts, field, form, heading, VERBATIM } from "../kit/parts.js";
import { redraw } from "../kit/redraw.js";

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

/** Not in the address, since a header may hold a secret. */
let asked = { method: "GET", url: "", headers: "", ip: "" };
let result = {};

export const explain = {
  title: "Explain",
  draw: ({ status }) => [
    heading(
      "Explain a request",
      "The route, limits, breaker and fallbacks that would apply to it, and why. It is neither sent nor charged.",
    ),
    h(
      "div.columns.trailing",
      null,
      h("div", null, card({ title: "Request" }, request())),
      h(
        "div.stack",
        { "aria-live": "polite" },
        result.failure ? banner("bad", result.failure) : answer(result.answer, status),
      ),
    ),
  ],
};

function request() {
  const typed = (name, placeholder) => ({ name, placeholder, ".value": asked[name], ...VERBATIM });
  const methods = METHODS.map((method) =>
    h("option", { selected: method === asked.method }, method),
  );
  return form(
    "form.stack",
    submit,
    h(
      "div.row",
      null,
      field("Method", h("select", { name: "method" }, methods), { class: "short" }),
      field("URL or path", h("input", { required: true, ...typed("url", "/products?page=2") })),
    ),
    field("Headers, one a line", h("textarea", { rows: 4, ...typed("headers", "X-Api-Key: …") })),
    field("Address that connects", h("input", typed("ip", "192.0.2.1"))),
    h("div", null, h("button.primary", null, "Explain")),
  );
}

async function submit(fields) {
  asked = fields;
  const mine = (result = { answer: result.answer });
  const headers = fields.headers
    .split(/\r?\n/)
    .map((line) => line.trim())
    .filter(Boolean);
  const body = JSON.stringify({
    method: fields.method,
    url: fields.url.trim(),
    headers,
    ip: fields.ip.trim() || undefined,
  });
  try {
    mine.answer = await json("POST", "/api/explain", { body });
  } catch (failure) {
    mine.failure = failure.message;
  }
  redraw();
}

function answer(found, { breakers }) {
  if (!found)
    return card(
      { title: "How it would be handled" },
      empty("Describe a request to see how the policy handles it."),
    );
  const { outcome, route, why, other_routes, limits, breaker, fallbacks, ...rest } = found;
  const link = route && h("a", { href: href("route", { name: route }) }, "See its traffic");
  const state = breakers.find((one) => one.route === route)?.state ?? "closed";
  return [
    state !== "closed" && banner("warn", `The breaker is ${state} now, so it may not get through.`),
    banner(/^(\d|refused)/.test(outcome) ? "warn" : "info", h("strong", null, capital(outcome))),
    card(
      { title: route ? `Route ${route}` : "No route", end: link },
      outline({ why, ...rest, other_routes }),
    ),
    limits.map(({ name, applies, ...more }) =>
      card(
        {
          title: `Limit ${name}`,
          end: applies ? badge("info", "Applies") : badge("idle", "Does not apply"),
        },
        outline(more),
      ),
    ),
    breaker && card({ title: "Breaker" }, outline(breaker)),
    fallbacks.length > 0 && card({ title: "Fallbacks", about: "in order" }, outline(fallbacks)),
  ];
}

/** Whatever the gateway says is shown, so that a new fact needs no change here. */
function outline(value) {
  if (Array.isArray(value))
    return value.length
      ? h(
          "ul.items",
          null,
          value.map((item) => h("li", null, outline(item))),
        )
      : null;
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (value == null || typeof value !== "object") return value;
  return facts(
    Object.entries(value).map(([name, member]) => [capital(words(name)), outline(member)]),
  );
}
