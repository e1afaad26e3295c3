// Requests to the admin API. The token is kept for this tab alone, and never in a cookie.

const PATIENCE_MS = 15_000;

/** `status` is 0 if nothing answered. */
export class Failure extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const keepToken = (token) => sessionStorage.setItem("token", token);

export const forgetToken = () => sessionStorage.removeItem("token");

/** Resolves to the headers and text of a successful answer. A null in `query` is left out. */
export async function send(method, path, options = {}) {
  const {
    query = {},
    body,
    token = sessionStorage.getItem("token"),
    patience = PATIENCE_MS,
  } = options;
  const search = Object.entries(query)
    .filter(([, value]) => value != null)
    .map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
  const headers = { ...options.headers };
  if (token) {
    headers.Authorization = `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}`;
  }
  let response, text;
  try {
    // Relative, so that the page also works under a proxy's prefix.
    const url = `.${path}${search.length ? "?" : ""}${search.join("&")}`;
    response = await fetch(url, { method, headers, body, signal: AbortSignal.timeout(patience) });
    text = await response.text();
  } catch {
    const doubt =
      method === "GET" ? "" : " Look before you try again: the request may have arrived.";
    throw new Failure(0, `The gateway does not respond.${doubt}`);
  }
  if (response.ok) return { headers: response.headers, text };
  const isProblem = response.headers.get("Content-Type")?.includes("problem+json");
  const problem = isProblem ? JSON.parse(text) : { detail: `The response was ${response.status}.` };
  const causes = (problem.errors ?? [])
    .map(({ cause }) => cause)
    .filter((cause) => !problem.detail.includes(cause));
  throw new Failure(response.status, [problem.detail, ...causes].join("\n"));
}

export const json = async (method, path, options) =>
  JSON.parse((await send(method, path, options)).text);
