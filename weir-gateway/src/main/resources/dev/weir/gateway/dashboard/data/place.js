// Where the user is: #/VIEW?QUERY, so that any view can be linked to.

export function here() {
  const [path, search] = location.hash.replace(/^#\/?/, "").split("?");
  return { view: path || "overview", query: Object.fromEntries(new URLSearchParams(search)) };
}

export function href(view, query = {}) {
  const search = String(new URLSearchParams(query));
  return `#/${view}${search && "?"}${search}`;
}
