// Starts the page: chooses the view that the address names, and draws it in the frame.

import { takeTokenFromLink } from "./acts/unlock.js";
import { follow, live } from "./data/live.js";
import { here } from "./data/place.js";
import { render } from "./kit/dom.js";
import { drawWith, redraw } from "./kit/redraw.js";
import { abuse } from "./views/abuse.js";
import { callers } from "./views/callers.js";
import { explain } from "./views/explain.js";
import { frame } from "./views/frame.js";
import { limits } from "./views/limits.js";
import { overview } from "./views/overview.js";
import { policy } from "./views/policy.js";
import { route } from "./views/route.js";
import { routes } from "./views/routes.js";
import { servers } from "./views/servers.js";

/**
 * A view has a `title` and `draw(live, query)`. It may have `wants(query)`, which narrows what is
 * polled, `enter(query)`, and `under`, the tab that it belongs to if it has none.
 */
const VIEWS = new Map(
  Object.entries({ overview, routes, route, callers, abuse, limits, servers, policy, explain }),
);

let name;

function arrive() {
  takeTokenFromLink();
  const { view, query } = here();
  name = VIEWS.has(view) ? view : "overview";
  VIEWS.get(name).enter?.(query);
  follow(VIEWS.get(name).wants?.(query) ?? {});
  redraw();
}

function draw() {
  const focused = [];
  for (let node = document.activeElement; node; node = node.parentElement) focused.push(node);
  render(document.getElementById("app"), frame(VIEWS, name, live, here().query));
  document.title = `${VIEWS.get(name).title} · Weir · ${location.host}`;
  // If what had the focus is gone, the keyboard goes on from where it stood.
  const heir = focused.find((node) => node.isConnected);
  if (heir !== focused[0]) {
    heir.tabIndex = -1;
    heir.focus({ preventScroll: true });
  }
}

drawWith(draw);
addEventListener("hashchange", () => {
  arrive();
  scrollTo(0, 0);
  document.querySelector("main").focus({ preventScroll: true });
});
arrive();
