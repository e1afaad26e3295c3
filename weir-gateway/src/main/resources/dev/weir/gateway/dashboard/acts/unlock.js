// Giving the admin token.

import { forgetToken, json, keepToken } from "../data/api.js";
import { live, refresh } from "../data/live.js";
import { confirm, toast } from "../kit/dialog.js";
import { h } from "../kit/dom.js";
import { code, field } from "../kit/parts.js";

export const isUnlocked = () => live.status?.access.may_change === true;

/** Takes #token=... from a link. A fragment reaches no server, and it leaves the address bar here. */
export function takeTokenFromLink() {
  if (!location.hash.startsWith("#token=")) return;
  keepToken(decodeURIComponent(location.hash.slice("#token=".length)));
  history.replaceState(null, "", "#/overview");
}

/** Resolves to whether changes may be made, after asking for the token if need be. */
export async function unlock() {
  return (
    (isUnlocked() && live.failure?.status !== 401) ||
    (live.status?.access.token_set === false ? explainNoToken() : askForToken())
  );
}

export function lock() {
  forgetToken();
  toast("This tab has forgotten the token.");
  refresh();
}

function askForToken() {
  return confirm({
    title: "Give the admin token",
    body: [
      h(
        "p",
        null,
        "It is the policy's ",
        code("admin.token"),
        ". This tab keeps it until you close it.",
      ),
      // A password manager files the token under this name.
      h("input", { value: "admin", autocomplete: "username", hidden: true }),
      field(
        "Token",
        h("input", {
          name: "token",
          type: "password",
          required: true,
          autofocus: true,
          autocomplete: "current-password",
        }),
      ),
    ],
    action: "Unlock",
    async run(fields) {
      const token = fields.token.trim();
      const { access } = await json("GET", "/api/status", { token, query: { rows: 1 } });
      if (!access.may_change) throw new Error("That is not the admin token.");
      keepToken(token);
      await refresh();
    },
  });
}

function explainNoToken() {
  return confirm({
    title: "This gateway is read-only",
    body: [
      h("p", null, "A change needs the admin token, and the policy sets none. Add this to it:"),
      code('admin: { token: "${ADMIN_TOKEN}" }'),
    ],
  });
}
