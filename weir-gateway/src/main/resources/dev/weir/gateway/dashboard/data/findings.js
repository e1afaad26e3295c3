// What an operator must know now, worst first. A finding is {key, tone, title, detail} with a link
// or an override to lift. One about a limit is marked as a `refusal`.

import { describe } from "../acts/switches.js";
import { clock, percent, plural, span } from "../kit/format.js";
import { code } from "../kit/parts.js";
import { recent, RECENT_SECONDS } from "./history.js";
import { href } from "./place.js";

/** Below this share of a route's requests, failures are everyday noise and not a breakage. */
const BROKEN_SHARE = 0.05;

/** A route that has only served well for this long is no longer called broken. */
const MENDED_SECONDS = 3;

const TONES = ["bad", "warn", "info"];

export function findings(live) {
  return [node, breakers, routes, servers, registries, refusals, flags, switches]
    .flatMap((find) => find(live))
    .filter(Boolean)
    .sort((a, b) => TONES.indexOf(a.tone) - TONES.indexOf(b.tone));
}

export function allowance({ rate, per, learn }) {
  const now = `${learn?.rate ?? rate} ${per.length ? `per ${per.join(" + ")}` : "in all"}`;
  if (!learn) return now;
  return learn.following
    ? `${now}, learned within ${learn.min} to ${learn.max}`
    : `${now}, until it has history to learn from`;
}

export const isDown = (server) => server.state === "ejected" || server.state === "unhealthy";

export const WITHOUT_STORE = {
  local: "Each node keeps to its own share of a limit",
  allow: "Shared limits let everything through",
  refuse: "Shared limits refuse everything",
};

function node({ status: { ready, store, policy, maintenance, overrides } }) {
  const error = policy.last_reload_error;
  return [
    !ready && {
      key: "ready",
      tone: "warn",
      title: "This node is not ready",
      detail: "It is starting or draining.",
    },
    store?.up === false && {
      key: "store",
      tone: "bad",
      title: "The store is unavailable",
      detail: `${WITHOUT_STORE[store.on_failure]}, unless a limit says otherwise.`,
      link: ["Store", href("servers")],
    },
    error && {
      key: "reload",
      tone: "bad",
      title: `A new policy was rejected at ${clock(error.at)}`,
      detail: ["The last good one is still in use. ", code(error.message.split("\n")[0])],
      link: ["Policy", href("policy")],
    },
    maintenance &&
      !overrides.some(({ kind }) => kind === "maintenance") && {
        key: "maintenance",
        tone: "warn",
        title: "The gateway is under maintenance",
        detail: "The policy says so.",
        link: ["Policy", href("policy")],
      },
  ];
}

const routeLink = (name) => ["Route", href("route", { name })];

function breakers({ status, history }) {
  return status.breakers
    .filter(({ state, forced }) => state !== "closed" && !forced)
    .map(({ route, state, timeline }) => {
      const opened = timeline.findLast(({ from }) => from === "closed") ?? timeline.at(-1);
      return {
        key: `route ${route}`,
        tone: "bad",
        title: `The breaker of ${route} is ${state}`,
        detail: [
          opened && `It opened ${span((status.now - opened.at) / 1000)} ago: ${opened.reason}. `,
          fate(recent(history.routes.get(route))),
        ],
        link: routeLink(route),
      };
    });
}

/** Routes whose callers suffer, though no breaker or switch explains it. */
function routes({ status, history }) {
  return status.routes
    .filter(
      (route) => (route.breaker ?? "closed") === "closed" && route.enabled && !route.maintenance,
    )
    .map(({ name }) => {
      const now = recent(history.routes.get(name));
      const [tone, verb] = judge(now, recent(history.routes.get(name), MENDED_SECONDS));
      return (
        hurt(now) > 0 && {
          key: `route ${name}`,
          tone,
          title: `The route ${name} ${verb}`,
          detail: fate(now),
          link: routeLink(name),
        }
      );
    });
}

const hurt = ({ failed, shed, degraded }) => failed + shed + degraded;

function judge(now, latest) {
  if (latest.allowed > 0 && hurt(latest) === 0) return ["warn", "had trouble a moment ago"];
  const tone = now.failed + now.shed > BROKEN_SHARE * now.all ? "bad" : "warn";
  if (now.failed) return [tone, "is failing"];
  return [tone, now.shed ? "is rejecting requests" : "needs its fallbacks"];
}

function fate(now) {
  const parts = [
    now.failed && `${percent(now.failed, now.all)} failed`,
    now.shed && `${percent(now.shed, now.all)} got 503`,
    now.degraded && `${percent(now.degraded, now.all)} got a fallback`,
  ].filter(Boolean);
  return parts.length ? `Of its requests, ${parts.join(", ")}.` : "";
}

function servers({ status }) {
  return status.upstreams.map(({ name, servers }) => {
    const down = servers.filter(isDown);
    return (
      down.length > 0 && {
        key: `upstream ${name}`,
        tone: "bad",
        title: `${down.length} of ${plural(servers.length, "server")} of ${name} ${down.length > 1 ? "are" : "is"} out`,
        detail: [code(down[0].url), ` is ${down[0].state}.`],
        link: ["Servers", href("servers", { match: name })],
      }
    );
  });
}

function registries({ status }) {
  return status.upstreams.map(({ name, servers, discovery }) => {
    const empty = servers.length === 0;
    return (
      discovery &&
      (empty || !discovery.up) && {
        key: `registry ${name}`,
        tone: empty ? "bad" : "warn",
        title: `The registry of ${name} ${discovery.up ? "lists no server" : "cannot be read"}`,
        detail: [empty ? "It has nowhere to send requests." : "Its last servers stay in use."],
        link: ["Servers", href("servers", { match: name })],
      }
    );
  });
}

function refusals({ status, earlier, history }) {
  const before = new Map(earlier.limits.map((limit) => [limit.name, limit.decisions.refused]));
  // A page that has just opened has little to compare with, so it goes by the gateway's memory.
  const isNew =
    status.now - earlier.now < (RECENT_SECONDS - 2) * 1000 && recent(history.total).refused > 0;
  const isRefusing = ({ name, decisions, most_refused }) =>
    decisions.refused > (before.get(name) ?? Infinity) || (isNew && most_refused.length > 0);
  return status.limits
    .filter((limit) => limit.mode === "enforce" && isRefusing(limit))
    .sort((a, b) => (b.most_refused[0]?.count ?? Infinity) - (a.most_refused[0]?.count ?? Infinity))
    .map((limit) => {
      const [first, ...others] = limit.most_refused;
      const why = `Over ${limit.name}, which allows ${allowance(limit)}.`;
      return {
        key: `limit ${limit.name}`,
        refusal: true,
        tone: "warn",
        title: first
          ? [code(first.key), others.length ? " and others are being refused" : " is being refused"]
          : "Clients are being refused",
        detail: first
          ? `${why} Refused ${plural(first.count, "time")} in the last minute or two.`
          : why,
        link: first
          ? ["Client", href("callers", { limit: limit.name, key: first.id })]
          : ["Limit", href("limits", { match: limit.name })],
      };
    });
}

function flags({ status: { abuse } }) {
  return [
    abuse?.matched > 0 && {
      key: "abuse",
      tone: abuse.mode === "shadow" ? "info" : "warn",
      title: `${plural(abuse.matched, "client is", "clients are")} flagged as abusive`,
      detail:
        abuse.mode === "shadow"
          ? "The abuse limit is in shadow mode, so it refuses nobody."
          : `Each is limited to ${abuse.rate}.`,
      link: ["Reasons", href("abuse")],
    },
  ];
}

function switches({ status }) {
  return status.overrides.map((override) => ({
    key: override.path,
    tone: override.applies ? "warn" : "info",
    title: describe(override),
    detail: [
      `Set from ${override.by} at ${clock(override.set_at)}. `,
      override.expires_at
        ? `It ends in ${span((override.expires_at - status.now) / 1000)}.`
        : "It lasts until it is lifted.",
      !override.applies && " The policy no longer has what it names.",
      status.store && !override.shared && " It has not reached the other nodes.",
    ],
    override,
  }));
}
