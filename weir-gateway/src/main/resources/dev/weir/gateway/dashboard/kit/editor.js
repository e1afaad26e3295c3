// A plain text area, with line numbers beside it and problems drawn behind their lines.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { VERBATIM } from "./parts.js";

/** A problem is {tone, line, column, cause}. */
export function editor({ label, text, problems, readonly, onedit }) {
  const lines = text.split("\n");
  const widest = lines.reduce((most, line) => Math.max(most, line.length), 0);
  const firsts = new Map(problems.toReversed().map((problem) => [problem.line, problem]));
  const marks = [...firsts.values()].map(({ tone, line, cause }) =>
    h(
      "div.mark",
      { class: tone, "--line": line, "--length": lines[line - 1]?.length ?? 0 },
      icon(tone),
      h("span", null, cause),
    ),
  );
  return h(
    "div.editor",
    { "--lines": lines.length, "--columns": widest },
    h("pre.gutter", { "aria-hidden": "true" }, lines.map((_, i) => i + 1).join("\n")),
    h(
      "div.sheet",
      null,
      h("div", { "aria-hidden": "true" }, marks),
      h("textarea", {
        "aria-label": label,
        "aria-invalid": String(problems.some(({ tone }) => tone === "bad")),
        wrap: "off",
        readonly,
        ".value": text,
        oninput: ({ target }) => onedit(target.value),
        ...VERBATIM,
      }),
    ),
  );
}

/** Puts the caret at a problem, and brings it into view. */
export function goTo({ line, column }) {
  const box = document.querySelector(".editor");
  const area = box.querySelector("textarea");
  const above = area.value.split("\n").slice(0, line - 1);
  const at = above.reduce((length, text) => length + text.length + 1, column - 1);
  area.focus({ preventScroll: true });
  area.setSelectionRange(at, at);
  box.scrollTop = line * parseFloat(getComputedStyle(area).lineHeight) - box.clientHeight / 2;
  box.scrollIntoView({ block: "nearest" });
}

const KINDS = { "+": "good", "-": "bad", "@": "idle" };

/** A unified diff, less its two lines of file names. */
export function diff(text) {
  const lines = text.trimEnd().split("\n");
  const shown = lines.slice(lines.findIndex((line) => line.startsWith("@@")));
  return h(
    "pre.diff",
    { tabindex: 0, role: "group", "aria-label": "Changes" },
    shown.map((line) => h("span", { class: KINDS[line[0]] }, line)),
  );
}
