// The pieces that views are made of.

import { h } from "./dom.js";
import { count } from "./format.js";
import { icon } from "./icons.js";

export const code = (text) => h("code", null, text);

export const note = (...text) => h("span.note", null, ...text);

export const empty = (...text) => h("p.empty", null, ...text);

/** A tone is good, warn, bad, info or idle. */
export const badge = (tone, text) => h("span.badge", { class: tone }, icon(tone), text);

export const banner = (tone, ...text) =>
  h(
    "div.banner",
    { class: tone, role: tone === "bad" ? "alert" : "status" },
    icon(tone),
    h("div", null, ...text),
  );

export const heading = (title, about, ...tools) =>
  h("div.heading", null, h("div", null, h("h1", null, title), h("p.note", null, about)), ...tools);

export const card = ({ title, about, end }, ...body) =>
  h(
    "section.card",
    { "aria-label": title },
    h("header", null, h("h2", null, title), about && note(about), end && h("div.end", null, end)),
    ...body,
  );

export const button = (label, onclick, props) =>
  h("button", { type: "button", onclick, ...props }, label);

export const field = (label, control, props) =>
  h("label.field", props, h("span", null, label), control);

/** For text that a phone must not correct. */
export const VERBATIM = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };

/** A form whose `submit` is given its fields by name. */
export const form = (tag, submit, ...body) =>
  h(
    tag,
    {
      onsubmit(event) {
        event.preventDefault();
        submit(Object.fromEntries(new FormData(event.target)));
      },
    },
    ...body,
  );

/** A figure, which fades when it is nothing. */
export const figure = (n, format = count) => h("span", { class: n ? null : "nothing" }, format(n));

/** Parts of a whole, each [class, share]. It is a picture of figures that stand beside it. */
export const bar = (...parts) =>
  h(
    "span.bar",
    { "aria-hidden": "true" },
    parts
      .filter(([, share]) => share > 0)
      .map(([name, share]) => h("i", { key: name, class: name, "--share": share })),
  );

/** Pairs of a name and a value. One without a value is left out. */
export const facts = (pairs) =>
  h(
    "dl.facts",
    null,
    pairs.map(([name, value]) => value != null && [h("dt", null, name), h("dd", null, value)]),
  );

/** A column is [title, cell of a row, classes]: "number" aligns right, and a phone hides "wide". */
export function table(rows, keyOf, columns, otherwise) {
  if (!rows.length) return empty(otherwise);
  const cells = (row) => columns.map(([, cell, kind]) => h("td", { class: kind }, cell(row)));
  return h(
    "table",
    null,
    h(
      "thead",
      null,
      h(
        "tr",
        null,
        columns.map(([title, , kind]) => h("th", { class: kind, scope: "col" }, title)),
      ),
    ),
    h(
      "tbody",
      null,
      rows.map((row) => h("tr", { key: keyOf(row) }, cells(row))),
    ),
  );
}
