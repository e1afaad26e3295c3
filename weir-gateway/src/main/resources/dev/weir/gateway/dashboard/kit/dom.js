// Views describe elements with h(), and render() changes only what differs from the page. So focus,
// selection and typed text outlive a refresh, and a string can only ever become a text node.

const SVG_TAGS = new Set(["svg", "path", "polyline"]);
const described = new WeakMap();

/**
 * Describes an element. `tag` may carry classes, as in "p.note". Among `props`, `key` names an item
 * of a list, `onclick` and the like are handlers, a name that starts with "." is a property, and the
 * rest are attributes. Children that are null or false are left out.
 */
export function h(tag, props, ...children) {
  const [name, ...classes] = tag.split(".");
  const all = { ...props, class: [...classes, props?.class].filter(Boolean).join(" ") || null };
  return { name, props: all, children };
}

/** Makes these the children of `parent`. */
export function render(parent, ...children) {
  const wanted = keyed(children, "", new Map());
  const present = new Map();
  for (const node of [...parent.childNodes]) {
    const key = described.get(node)?.key;
    if (wanted.has(key) && wanted.get(key).name === described.get(node).name) {
      present.set(key, node);
    } else {
      node.remove();
    }
  }
  let next = parent.firstChild;
  for (const [key, item] of wanted) {
    const node = present.get(key) ?? create(item);
    if (node === next) {
      next = node.nextSibling;
    } else if (node.contains(document.activeElement)) {
      // Moving a node would blur it, so the others make way.
      while (next !== node) {
        const passed = next;
        next = next.nextSibling;
        parent.append(passed);
      }
      next = node.nextSibling;
    } else {
      parent.insertBefore(node, next);
    }
    update(node, item, key);
  }
}

/** A child without a key is known by its place, which a sibling that comes or goes does not shift. */
function keyed(children, place, into) {
  children.forEach((child, i) => {
    if (Array.isArray(child)) {
      keyed(child, `${place}.${i}`, into);
    } else if (child != null && child !== false) {
      const item = typeof child === "object" ? child : { text: String(child) };
      into.set(item.props?.key == null ? `${place}.${i}` : `${place}:${item.props.key}`, item);
    }
  });
  return into;
}

function create({ name }) {
  if (!name) return document.createTextNode("");
  return SVG_TAGS.has(name)
    ? document.createElementNS("http://www.w3.org/2000/svg", name)
    : document.createElement(name);
}

function update(node, item, key) {
  const before = described.get(node)?.props ?? {};
  described.set(node, { key, name: item.name, props: item.props });
  if (!item.name) {
    if (node.data !== item.text) node.data = item.text;
    return;
  }
  for (const name of Object.keys({ ...before, ...item.props })) {
    if (name !== "key" && before[name] !== item.props[name]) set(node, name, item.props[name]);
  }
  // A custom element looks after its own children.
  if (!item.name.includes("-")) render(node, ...item.children);
}

function set(node, name, value) {
  if (name.startsWith(".")) {
    if (node[name.slice(1)] !== value) node[name.slice(1)] = value;
  } else if (name.startsWith("on")) {
    node[name] = value ?? null;
  } else if (name.startsWith("--")) {
    node.style.setProperty(name, value);
  } else if (value == null || value === false) {
    node.removeAttribute(name);
  } else {
    node.setAttribute(name, value === true ? "" : value);
  }
}
