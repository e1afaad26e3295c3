import { h } from "./dom.js";

const CIRCLE = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5Z";

// Each tone has a shape of its own, so that colour is never the only sign.
const PATHS = {
  good: `${CIRCLE}M5.4 8.2l1.8 1.8l3.4-3.8`,
  warn: "M8 2l6.5 11.5h-13ZM8 6.5v3M8 11.5v.1",
  bad: "M5.4 1.75h5.2l3.65 3.65v5.2l-3.65 3.65h-5.2l-3.65-3.65v-5.2ZM6 6l4 4M10 6l-4 4",
  info: `${CIRCLE}M8 7.5v3.5M8 5v.1`,
  idle: `${CIRCLE}M5.5 8h5`,
  overview: "M1.5 8.5h3l2-5.5l3 10l2-4.5h3",
  routes: "M1.5 8h4c3 0 2-4.5 5-4.5h4M5.5 8c3 0 2 4.5 5 4.5h4M12.5 1.5l2 2l-2 2M12.5 10.5l2 2l-2 2",
  callers: "M8 2a2.75 2.75 0 1 0 0 5.5a2.75 2.75 0 0 0 0-5.5ZM2.5 14c.5-5.3 10.5-5.3 11 0",
  limits: "M3 13a6.5 6.5 0 1 1 10 0M8 9.5l2.75-3.5",
  servers: "M2 2.5h12v4.5h-12ZM2 9h12v4.5h-12ZM4.5 4.75h.1M4.5 11.25h.1",
  policy: "M3.5 1.75h6l3 3v9.5h-9ZM6 8h4M6 11h4",
  explain: "M7 2a5 5 0 1 0 0 10a5 5 0 0 0 0-10ZM10.7 10.7l3.5 3.5",
  locked: "M3.5 7.5h9v6.5h-9ZM5.5 7.5v-3a2.5 2.5 0 0 1 5 0v3",
  unlocked: "M3.5 7.5h9v6.5h-9ZM5.5 7.5v-3a2.5 2.5 0 0 1 4.8-1",
  theme: `${CIRCLE}M8 1.75v12.5M8 5h5.3M8 8h6M8 11h5.3`,
};

export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": "true" }, h("path", { d: PATHS[name] }));
