// The demo's panel on the dashboard: its chapters, and the text of the one that is playing.

import { json } from "../data/api.js";
import { h } from "../kit/dom.js";

let story = null;

/** The page may outlive the demo, and then has no story. */
export async function poll() {
  story = await json("GET", "/api/story", { patience: 5000 }).catch(() => null);
}

export const draw = () =>
  story &&
  h(
    "aside.story",
    { "aria-label": "The demo's story" },
    h(
      "ol",
      null,
      story.chapters.map(({ title }, i) =>
        h("li", { "aria-current": i === story.at && "step" }, title),
      ),
    ),
    h("p", { role: "status" }, story.chapters[story.at].text),
  );
