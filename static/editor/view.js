/** The page as a function of its state. Only what differs is touched, so focus and typing last. */

/** A description of an element: `h("p.hint", {id: "a"}, "text")`. Strings stay text. */
export function h(selector, ...rest) {
  const given = rest[0]?.constructor === Object && !rest[0].tag ? rest.shift() : {};
  const [tag, ...classes] = selector.split(".");
  const props = { ...given, class: [...classes, given.class].filter(Boolean).join(" ") || null };
  const children = rest.flat(Infinity).filter((child) => child || child === 0);
  return { tag, props, children };
}

export const button = (classes, onclick, text, props = {}) =>
  h(`button.${classes}`, { type: "button", onclick, ...props }, text);

export const count = (number, noun, plural = `${noun}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

export const label = (key) => key[0].toUpperCase() + key.slice(1).replaceAll("_", " ");

const identity = (node) => (node.tag ? `${node.tag}/${node.props.key ?? node.props.id}` : "text");

function patchChildren(parent, children) {
  const spare = new Map();
  for (const old of [...parent.childNodes].reverse()) {
    spare
      .set(old.identity, spare.get(old.identity) ?? [])
      .get(old.identity)
      .push(old);
  }
  const elements = children.map((node) => spare.get(identity(node))?.pop() ?? create(node));
  for (const unused of [...spare.values()].flat()) unused.remove();
  let next = parent.firstChild;
  elements.forEach((element, index) => {
    if (element === next) next = next.nextSibling;
    else parent.insertBefore(element, next);
    patch(element, children[index]);
  });
}

function create(node) {
  const element = node.tag ? document.createElement(node.tag) : document.createTextNode("");
  return Object.assign(element, { identity: identity(node), props: {} });
}

function patch(element, node) {
  if (!node.tag) {
    if (element.data !== String(node)) element.data = node;
    return;
  }
  const [old, { props }] = [element.props, node];
  element.props = props;
  if (!("innerHTML" in props)) patchChildren(element, node.children);
  for (const name in { ...old, ...props }) {
    const value = props[name];
    if (name === "value") showValue(element, value ?? "");
    else if (name === "checked") element.checked = Boolean(value);
    else if (value === old[name] || name === "key") continue;
    else if (name === "innerHTML") element.innerHTML = value ?? "";
    // A handler that happened to return false would cancel its event.
    else if (name.startsWith("on")) element[name] = value ? (event) => void value(event) : null;
    else if (value == null || (value === false && !name.startsWith("aria-"))) {
      element.removeAttribute(name);
    } else element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
  }
}

/** `meant` is the tidied form of what is being typed, such as a word without its trailing space. */
function showValue(element, value) {
  const typing = element === document.activeElement && element.meant === value;
  if (!typing && element.value !== String(value)) element.value = value;
}

let draw = () => {};
let due = false;

export function mount(root, describe) {
  draw = () => {
    const focused = document.activeElement;
    const places = [focused];
    while (places.at(-1)?.parentElement) places.push(places.at(-1).parentElement);
    patchChildren(root, [describe()].flat().filter(Boolean));
    // Focus goes back to an element that moved, or to what held one that is gone.
    if (document.activeElement !== focused && root.contains(places.find((e) => e.isConnected))) {
      const target = places.find((each) => each.isConnected && each.matches(FOCUSABLE));
      target?.focus({ preventScroll: target !== focused });
    }
  };
  draw();
}

const FOCUSABLE = "a, button, input, select, textarea, summary, [tabindex]";

/** Resolves once the page shows the present state. */
export function redraw() {
  if (!due) {
    due = Promise.resolve().then(() => {
      due = false;
      draw();
    });
  }
  return due;
}

/** Changes an object of a section's own state, and shows the result. */
export function update(state, changes) {
  Object.assign(state, changes);
  return redraw();
}
