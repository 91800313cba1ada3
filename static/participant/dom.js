/** An element. Strings among the children stay text; `onNAME` attributes become listeners. */
export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

export function button(action, classes, onclick, ...children) {
  return el(
    "button",
    { type: "button", class: classes, "data-action": action, onclick },
    ...children,
  );
}

const ICONS = {
  tick: "M5 12.5l4.6 4.7L19 7.5",
  cross: "M6.5 6.5l11 11m0-11l-11 11",
  arrow: "M4.5 12h15M13 5.5l6.5 6.5-6.5 6.5",
  equals: "M6 9h12M6 15h12",
  question: "M8.2 8.6a3.8 3.8 0 1 1 6 3.1c-1.3.9-2.2 1.5-2.2 3M12 19.4v.1",
  play: "M8.5 5.5v13l10-6.5z",
  sound: "M4 9.5v5h3.5l4.5 4v-13l-4.5 4zM15.5 9a4.2 4.2 0 0 1 0 6M18.3 6.2a8.2 8.2 0 0 1 0 11.6",
};

export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", `icon icon-${name}`);
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", ICONS[name]);
  return svg;
}
