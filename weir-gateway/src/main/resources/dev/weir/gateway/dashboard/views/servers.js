// The store, and each upstream's servers.

import { isDown, WITHOUT_STORE } from "../data/findings.js";
import { h } from "../kit/dom.js";
import { capital, count, date, plural } from "../kit/format.js";
import { badge, card, code, empty, facts, figure, heading, note, table } from "../kit/parts.js";
import { filter, matching, noneOf, shownOf } from "./filter.js";

const TONES = { ready: "good", warming: "info", ejected: "bad", unhealthy: "bad" };

export const servers = {
  title: "Servers",
  wants: matching,
  draw: ({ status }, query) => [
    heading(
      "Servers",
      shownOf(status.upstreams, status.matched.upstreams) || "Their health as this node sees it.",
      filter("upstreams", query),
    ),
    h(
      "div.columns.leaning",
      null,
      h(
        "div.stack",
        null,
        status.upstreams.length ? status.upstreams.map(upstream) : empty(noneOf("upstream", query)),
      ),
      h("div.stack", null, store(status.store), node(status)),
    ),
  ],
};

function registry({ source, service, up, retained }) {
  const origin = `Servers of ${service} in ${source}`;
  if (!up) return `${origin}, which cannot be read. `;
  return retained > 0 ? `${origin}, which no longer lists ${count(retained)} of them. ` : `${origin}. `;
}

function upstream({ name, servers, concurrency, retries, discovery }) {
  const up = servers.filter((server) => !isDown(server)).length;
  const load =
    concurrency &&
    `${count(concurrency.in_flight)} of ${count(concurrency.limit)} calls in flight, ${count(concurrency.waiting)} waiting. `;
  return h(
    "div",
    { key: name },
    card(
      {
        title: name,
        end: badge(
          up === 0 ? "bad" : up < servers.length ? "warn" : "good",
          `${up} of ${servers.length} serving`,
        ),
      },
      table(
        servers,
        ({ url, address }) => `${url} ${address}`,
        [
          ["Server", ({ url, address }) => [code(url), address && note(address)]],
          ["State", ({ state }) => badge(TONES[state], capital(state)), "fifth"],
          ["In flight", (server) => figure(server.in_flight), "number fifth"],
          ["Connections", (server) => figure(server.connections), "number fifth wide"],
        ],
        discovery ? "The registry has given no server." : "No name has an address.",
      ),
      note(
        discovery && registry(discovery),
        load,
        `${plural(retries, "retry", "retries")} since the start.`,
      ),
    ),
  );
}

function store(store) {
  if (!store)
    return card(
      { title: "Store", end: badge("idle", "None") },
      note("Limits and overrides belong to this node alone."),
    );
  return card(
    { title: "Store", end: store.up ? badge("good", "Up") : badge("bad", "Unavailable") },
    facts([
      ["Nodes", count(store.nodes)],
      ["Calls", count(store.calls)],
      ["While unavailable", WITHOUT_STORE[store.on_failure]],
    ]),
  );
}

const node = ({ ready, started_at, policy }) =>
  card(
    { title: "This node", end: ready ? badge("good", "Ready") : badge("warn", "Not ready") },
    facts([
      ["Started", date(started_at)],
      ["Policy", code(policy.hash.slice(0, 12))],
      ["Version", policy.version],
    ]),
  );
