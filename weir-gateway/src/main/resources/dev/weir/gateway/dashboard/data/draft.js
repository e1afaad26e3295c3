// The policy as it serves, and the user's draft of the next. A draft outlives a change of view.

import { redraw } from "../kit/redraw.js";
import { json, send } from "./api.js";

const PAUSE_MS = 400;

export const draft = {
  /** What the draft began from: {text, etag, writable, versions}. */
  base: null,
  text: "",
  /** The gateway's latest judgement of the draft, with the `text` that it judged. */
  check: null,
  failure: null,
};

let loading = null;
let pause;

/** A text area holds no carriage returns. */
const typed = (text) => text.replaceAll("\r\n", "\n");

/** The draft in the form of the file, so that the diff holds only what the user changed. */
const saved = (text) => (draft.base.text.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);

export const isEdited = () => draft.base != null && draft.text !== typed(draft.base.text);

/** Reads the serving policy and its history. What the user has typed stays. */
export function load() {
  return (loading ??= read().finally(() => {
    loading = null;
    redraw();
  }));
}

async function read() {
  try {
    const [{ headers, text }, versions] = await Promise.all([
      send("GET", "/api/policy"),
      json("GET", "/api/policy/versions"),
    ]);
    if (!isEdited()) draft.text = typed(text);
    draft.base = {
      text,
      versions,
      etag: headers.get("ETag"),
      writable: headers.get("Weir-Policy-Writable") === "true",
    };
    draft.check = draft.failure = null;
  } catch (failure) {
    draft.failure = failure.message;
  }
}

export function edit(text, { checking }) {
  draft.text = text;
  clearTimeout(pause);
  if (!isEdited()) {
    draft.check = null;
  } else if (checking) {
    pause = setTimeout(check, PAUSE_MS);
  }
  redraw();
}

export const discard = () => edit(typed(draft.base.text), { checking: false });

/** Resolves to the judgement, or to null if there is none for the draft as it now stands. */
export async function check() {
  const { text } = draft;
  clearTimeout(pause);
  try {
    const judged = await json("POST", "/api/policy/check", { body: saved(text) });
    if (text !== draft.text) return null;
    draft.failure = null;
    return (draft.check = { ...judged, text });
  } catch (failure) {
    draft.failure = failure.message;
    return null;
  } finally {
    redraw();
  }
}

/** Fails if somebody else has changed the policy since the draft began. */
export async function apply(text) {
  const body = saved(text);
  const answer = await json("PUT", "/api/policy", {
    body,
    headers: { "If-Match": draft.base.etag },
  });
  draft.base.text = body;
  await load();
  return answer;
}

addEventListener("beforeunload", (event) => isEdited() && event.preventDefault());
