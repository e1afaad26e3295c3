// Editing the policy: errors at their lines, a diff before applying, and going back.

import { isUnlocked, unlock } from "../acts/unlock.js";
import { json } from "../data/api.js";
import { apply, check, discard, draft, edit, isEdited, load } from "../data/draft.js";
import { refresh } from "../data/live.js";
import { confirm, toast } from "../kit/dialog.js";
import { h } from "../kit/dom.js";
import { diff, editor, goTo } from "../kit/editor.js";
import { clock, date, plural } from "../kit/format.js";
import { icon } from "../kit/icons.js";
import { badge, banner, button, card, code, empty, heading, note, table } from "../kit/parts.js";

let loadedAt;

export const policy = {
  title: "Policy",
  draw({ status, heardAt }) {
    const { hash, source, last_reload_error: rejected } = status.policy;
    const behind = !draft.base?.etag.includes(hash);
    // At most once for each status, so that a failure is not repeated at once.
    if (behind && !isEdited() && loadedAt !== heardAt) {
      loadedAt = heardAt;
      load();
    }
    return [
      heading("Policy", [
        source && ["From ", code(source), ". "],
        "Counts and connections survive a change.",
      ]),
      rejected &&
        banner(
          "bad",
          h(
            "strong",
            null,
            `A new policy was rejected at ${clock(rejected.at)}. The one below is still in use.\n`,
          ),
          code(rejected.message),
        ),
      behind && isEdited() && overtaken(),
      draft.failure && banner("bad", draft.failure),
      draft.base
        ? h("div.columns.sided", null, sheet(), h("div", null, versions()))
        : !draft.failure && empty("Loading…"),
    ];
  },
};

const overtaken = () =>
  banner(
    "warn",
    h(
      "p",
      null,
      h("strong", null, "The policy has changed since you began."),
      " Your draft would undo that change.",
    ),
    h("div.row", null, button("Discard my draft", abandon), button("Keep my draft", load)),
  );

function sheet() {
  const { writable } = draft.base;
  const toned = (tone, list = []) => list.map((problem) => ({ tone, ...problem }));
  const problems = [...toned("bad", draft.check?.errors), ...toned("warn", draft.check?.warnings)];
  const idle = { "aria-disabled": !isEdited() && "true" };
  const problem = (found) =>
    h(
      "li",
      { class: found.tone },
      button([icon(found.tone), `Line ${found.line}`], () => goTo(found)),
      found.cause,
    );
  return card(
    {
      title: "Text",
      about: h("span", { role: "status" }, state()),
      end:
        writable &&
        h(
          "div.row",
          null,
          button("Discard", abandon, idle),
          button("Review changes", review, { class: "primary", ...idle }),
        ),
    },
    editor({
      label: "The policy",
      text: draft.text,
      problems,
      readonly: !writable,
      onedit: (text) => edit(text, { checking: isUnlocked() }),
    }),
    problems.length > 0 && h("ul.problems", { "aria-label": "Problems" }, problems.map(problem)),
  );
}

function state() {
  if (!draft.base.writable) return badge("idle", "Its source is read-only");
  if (!isEdited()) return badge("good", "Serving");
  if (draft.check?.text !== draft.text)
    return badge("info", isUnlocked() ? "Edited" : "Edited: unlock to check it");
  return draft.check.valid
    ? badge("info", "Valid, not applied")
    : badge("bad", plural(draft.check.errors.length, "error"));
}

function abandon() {
  if (!isEdited()) return;
  confirm({
    title: "Discard your draft?",
    body: h("p", null, "What you typed will be lost."),
    action: "Discard",
    danger: true,
    run: discard,
  });
}

async function review() {
  const judged = isEdited() && (await unlock()) && (await check());
  if (!judged) return;
  if (!judged.valid) return goTo(judged.errors[0]);
  confirm({
    title: "Apply these changes?",
    body: [
      changes(judged),
      judged.warnings.map(({ line, cause }) => banner("warn", `Line ${line}: ${cause}`)),
    ],
    action: "Apply",
    run: async () => served(await apply(judged.text)),
  });
}

const changes = (answer) =>
  answer.diff ? diff(answer.diff) : h("p", null, "It is the same as the current policy.");

function versions() {
  const about = ({ version, hash, time }) => [
    h("b", null, `Version ${version}`),
    note(date(time), " · ", hash.slice(0, 7)),
  ];
  const action = ({ version, current }) =>
    current
      ? badge("good", "Serving")
      : button("Compare", () => compare(version), { "aria-label": `Compare version ${version}` });
  return card(
    { title: "History", about: "compare to roll back" },
    table(
      draft.base.versions,
      ({ version }) => version,
      [
        ["Newest first", about],
        ["", action, "number"],
      ],
      "No version is kept.",
    ),
  );
}

async function compare(version) {
  const old = await json("GET", `/api/policy/versions/${version}`).catch((failure) =>
    toast(failure.message),
  );
  if (!old) return;
  async function rollBack() {
    if (!(await unlock())) throw new Error("Going back needs the admin token.");
    served(await json("POST", "/api/policy/rollback", { body: JSON.stringify({ version }) }));
  }
  confirm({
    title: `Roll back to version ${version}?`,
    body: [
      h(
        "p",
        null,
        "This would change in the current policy. Later versions stay in the history.",
      ),
      changes(old),
    ],
    action: "Roll back",
    danger: true,
    run: draft.base.writable && rollBack,
  });
}

async function served({ version }) {
  toast(`Version ${version} is serving.`);
  await refresh();
}
