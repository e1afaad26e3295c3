// Overrides: each is confirmed, says what it will do, and expires unless told not to.

import { json } from "../data/api.js";
import { live, refresh } from "../data/live.js";
import { confirm, toast } from "../kit/dialog.js";
import { h } from "../kit/dom.js";
import { button, field } from "../kit/parts.js";
import { unlock } from "./unlock.js";

const PATHS = {
  enabled: (name) => `/api/routes/${name}/enabled`,
  breaker: (name) => `/api/routes/${name}/breaker`,
  mode: (name) => `/api/limits/${name}/mode`,
  spared: (name) => `/api/abuse/spared/${name}`,
  maintenance: () => "/api/maintenance",
};

/** By kind and value: the button, the state that follows, and what that means. */
const SWITCHES = {
  "enabled false": [
    "Switch off",
    "is switched off",
    "Clients will get its fallbacks, or else 503.",
  ],
  "enabled true": [
    "Switch on",
    "is switched on",
    "Requests will reach its upstream, though the policy has it off.",
  ],
  "breaker open": [
    "Hold open",
    "is held open",
    "No request will reach its upstream. Clients will get its fallbacks, or else 503.",
  ],
  "breaker closed": [
    "Hold closed",
    "is held closed",
    "Every request will reach its upstream, however badly that is doing.",
  ],
  "mode shadow": [
    "Stop enforcing",
    "is not enforced",
    "It will count whom it would have refused, and let everyone through.",
  ],
  "mode enforce": ["Enforce", "is enforced", "Clients over it will get 429."],
  "spared true": [
    "Lift flag",
    "is exempt from flags",
    "Only the other limits will apply to it, and it will not be flagged again for this long.",
  ],
  "maintenance true": [
    "Start maintenance",
    "is under maintenance",
    "Every request to every route will get 503. No fallback applies.",
  ],
  "maintenance false": [
    "End maintenance",
    "is out of maintenance",
    "Requests will be served, though the policy asks for maintenance.",
  ],
};

const SUBJECTS = {
  enabled: (name) => `route ${name}`,
  breaker: (name) => `breaker of ${name}`,
  mode: (name) => `limit ${name}`,
  spared: (name) => `client ${name}`,
  maintenance: () => "gateway",
};

const EXPIRIES = [
  ["5min", "5 minutes"],
  ["30min", "30 minutes"],
  ["2h", "2 hours"],
  ["1day", "1 day"],
  ["", "Until it is lifted"],
];

/** Maintenance may have a whole answer as its value. */
const wordsFor = ({ kind, value }) => SWITCHES[`${kind} ${typeof value === "object" || value}`];

const pathOf = ({ kind, name }) =>
  PATHS[kind]((name ?? "").split("/").map(encodeURIComponent).join("/"));

export const describe = (override) =>
  `The ${SUBJECTS[override.kind](override.name)} ${wordsFor(override)[1]}`;

export const overrideOf = (kind, name) =>
  live.status.overrides.find(
    (override) => override.kind === kind && (kind === "maintenance" || override.name === name),
  );

/** A button for each value or, while an override stands, one that lifts it. */
export function switchButtons(kind, name, ...values) {
  const standing = overrideOf(kind, name);
  if (standing) return [liftButton(standing)];
  return values.map((value) => {
    const override = { kind, name, value };
    const [label] = wordsFor(override);
    return button(label, () => set(override), {
      "aria-label": `${label}: ${SUBJECTS[kind](name)}`,
    });
  });
}

export const spareButton = (caller) => switchButtons("spared", caller, true);

export const liftButton = (override) =>
  button(
    override.kind === "maintenance" && override.value ? "End maintenance" : "Lift override",
    () => lift(override),
    {
      "aria-description": describe(override),
    },
  );

async function set(override) {
  if (!(await unlock())) return;
  const [label, , effect] = wordsFor(override);
  const options = EXPIRIES.map(([value, text]) =>
    h("option", { value, selected: value === "30min" }, text),
  );
  confirm({
    title: `${label}: ${SUBJECTS[override.kind](override.name)}?`,
    body: [
      h("p", null, effect, " ", reach()),
      field("For how long", h("select", { name: "for" }, options)),
    ],
    action: label,
    danger: true,
    run: (fields) =>
      change(
        "PUT",
        override,
        { body: JSON.stringify(override.value), query: { for: fields.for || null } },
        `${describe(override)}.`,
      ),
  });
}

async function lift(override) {
  if (!(await unlock())) return;
  confirm({
    title: "Lift this override?",
    body: h("p", null, `${describe(override)}. The policy will decide again. ${reach()}`),
    action: "Lift",
    run: () => change("DELETE", override, {}, "The override is lifted."),
  });
}

const reach = () =>
  live.status.store
    ? "This reaches every node that shares the store."
    : "This applies to this node alone.";

async function change(method, override, options, done) {
  const { note } = await json(method, pathOf(override), options);
  toast(note ? `${done} ${note}` : done);
  refresh();
}
