// What surrounds every view: the tabs, whether the figures are live, and any added panels.

import { isUnlocked, lock, unlock } from "../acts/unlock.js";
import { isStale } from "../data/live.js";
import { href } from "../data/place.js";
import { h } from "../kit/dom.js";
import { clock } from "../kit/format.js";
import { icon } from "../kit/icons.js";
import { badge, banner, button, card, empty } from "../kit/parts.js";
import { isDark, toggleTheme } from "../kit/theme.js";
import { panels } from "../panels.js";

const isBarred = ({ failure }) => failure?.status === 401 || failure?.status === 403;

export function frame(views, name, live, query) {
  const view = views.get(name);
  const tabs = [...views]
    .filter(([, { under }]) => !under)
    .map(([tab, { title }]) =>
      h(
        "a",
        { href: href(tab), "aria-current": tab === (view.under ?? name) && "page" },
        icon(tab),
        title,
      ),
    );
  const shown = live.fits && !isBarred(live);
  return [
    button("Skip to content", () => document.querySelector("main").focus(), { class: "skip" }),
    h(
      "header.top",
      null,
      h(
        "div",
        null,
        h(
          "a.brand",
          { href: href("overview") },
          h("img", { src: "dashboard/logo.svg", alt: "", width: 26, height: 26 }),
          "Weir",
        ),
        h("nav", { "aria-label": "Views" }, tabs),
        h("div.tools", null, pulse(live), lockButton(), themeButton()),
      ),
    ),
    h(
      "div.notices",
      null,
      live.failure && !isBarred(live) && disconnected(live),
      panels.map((panel) => panel.draw()),
    ),
    h(
      "main",
      { tabindex: -1, class: shown && isStale() && "stale" },
      shown ? h("div.stack", { key: name }, view.draw(live, query)) : waiting(live),
    ),
  ];
}

function pulse(live) {
  if (isBarred(live)) return badge("idle", "Locked");
  if (live.failure) return badge("bad", "Disconnected");
  if (!live.status) return badge("idle", "Connecting");
  return isStale() ? badge("warn", "Stale") : badge("good", "Live");
}

const lockButton = () =>
  isUnlocked()
    ? button([icon("unlocked"), "Lock"], lock, { class: "plain", title: "Forget the admin token" })
    : button([icon("locked"), "Unlock"], unlock, {
        title: "Give the admin token, to make changes",
      });

function themeButton() {
  const label = isDark() ? "Use the light theme" : "Use the dark theme";
  return button(icon("theme"), toggleTheme, { class: "plain", "aria-label": label, title: label });
}

const disconnected = ({ failure, heardAt }) =>
  banner(
    "bad",
    h("strong", null, failure.message),
    heardAt > 0 && ` What you see is from ${clock(heardAt)}.`,
    " The page keeps trying.",
  );

function waiting(live) {
  if (!isBarred(live)) return empty(live.failure ? "There is nothing to show yet." : "Loading…");
  const { status, message } = live.failure;
  return card(
    { title: "This gateway is locked" },
    h("p", null, status === 401 ? "At this address, even looking needs the admin token." : message),
    status === 401 && h("div", null, button("Give the token", unlock, { class: "primary" })),
  );
}
