// The report inlines this after learner.js, as one script.

const part = (name) => document.getElementById(`explorer-${name}`);
const { nodes, objects, trials, epsilon, beta: fittedBeta } = JSON.parse(part("data").textContent);
const named = new Map(objects.map((object) => [object.name, object]));
const examples = new Set(), negatives = new Set();
let beta = fittedBeta ?? 1; // The slider moves in steps, so it cannot hold the fitted value.
let loaded; // The trial picked from the list, until the evidence is changed.

const WIDTH = 1000, TOP = 28, FLOOR = 160, LEAF = 172, BAR = 30;
const MARKS = { example: "✓ yes", negative: "✗ no" };
const step = WIDTH / (objects.length + 2);
const x = (position) => (position + 1.5) * step;
const y = (height) => FLOOR - height * (FLOOR - TOP);
const percent = (p) => (p > 0 && p < 0.005 ? "<1%" : `${Math.round(100 * p)}%`);

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  set(element, attributes);
  element.textContent = text;
  return parent.appendChild(element);
}

function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
}

function drawTree() {
  const tree = part("tree");
  set(tree, { viewBox: `0 0 ${WIDTH} ${LEAF + BAR + 6}` });
  const elbow = (position, from, parent) =>
    `M${x(position)} ${from}V${y(nodes[parent].height)}H${x(nodes[parent].position)}`;
  const branches = [
    ...nodes.map((node) => elbow(node.position, y(node.height), node.parent)),
    ...objects.map((object, position) => elbow(position, LEAF, object.parent)),
  ];
  add(tree, "path", { class: "branches", d: branches.join("") });
  for (const node of nodes) node.members = [];
  objects.forEach((object, position) => {
    for (const h of nodesAbove(nodes, object)) nodes[h].members.push(object.name);
    const box = { x: x(position - 0.4), y: LEAF + 3, width: 0.8 * step, height: BAR };
    object.bar = add(tree, "rect", { ...box, class: "bar" });
    object.slot = add(tree, "rect", { ...box, class: "slot" });
    add(object.slot, "title", {}, object.name);
    object.slot.addEventListener("click", () => toggle(object));
  });
  return add(tree, "g");
}

function drawTiles() {
  for (const object of objects) {
    object.tile = add(part("objects"), "button", { type: "button", "data-name": object.name, title: object.name });
    if (object.picture) add(object.tile, "img", { src: object.picture, alt: "" });
    add(object.tile, "span", { class: "name" }, object.name);
    object.predicted = add(object.tile, "strong");
    object.observed = add(object.tile, "small");
    object.tile.addEventListener("click", () => toggle(object));
    for (const [event, pointed] of [["pointerenter", true], ["pointerleave", false]]) {
      object.tile.addEventListener(event, () => object.slot.classList.toggle("pointed", pointed));
    }
  }
}

function describe(node) {
  if (node.name) return node.name;
  if (node.members.length === objects.length) return "everything";
  const more = node.members.length - 2;
  return more ? `${node.members[0]}, ${node.members.at(-1)} and ${more} more` : node.members.join(" and ");
}

function showBeliefs(posterior) {
  const ranked = nodes.map((node, h) => [node, posterior[h]]).filter(([, p]) => p >= 0.0005);
  ranked.sort((a, b) => b[1] - a[1]);
  circles.replaceChildren();
  ranked.forEach(([node, p], rank) => {
    const [cx, cy, r] = [x(node.position), y(node.height), 18 * Math.sqrt(p)];
    add(add(circles, "circle", { cx, cy, r }), "title", {}, `${describe(node)}: ${percent(p)}`);
    if (!examples.size || rank >= 4 || p < 0.05) return;
    const side = cx < x(ranked[0][0].position) ? -1 : 1; // away from the largest circle
    const place = { x: cx + side * (r + 3), y: cy - 5, "text-anchor": side < 0 ? "end" : "start" };
    add(circles, "text", place, percent(p));
  });
  const meanings = ranked.slice(0, 4).map(([node, p]) => `${describe(node)} (${percent(p)})`);
  const exceptions = [...negatives].filter((object) => generalization(nodes, posterior, object) > 0);
  const but = exceptions.length ? `, except for ${exceptions.map(({ name }) => name).join(", ")}` : "";
  const ignored = loaded?.ignored ? ` These models make nothing of the ${loaded.ignored}.` : "";
  part("beliefs").textContent = examples.size
    ? `The word probably means: ${meanings.join("; ")}${but}.${ignored}`
    : "No examples yet, so the circles show the prior. Pick an object below.";
}

/** The trial of the study that had just this evidence, if any. */
function matchingTrial(n) {
  const same = (names, marked) =>
    names.length === marked.size && names.every((name) => marked.has(named.get(name)));
  return trials.find(
    (trial) =>
      trial.n === n && !trial.ignored && same(trial.examples, examples) && same(trial.negatives, negatives),
  );
}

function update() {
  const model = part("model").value;
  const n = loaded?.n ?? (part("learner").checked ? Math.min(1, examples.size) : examples.size);
  const denied = examples.size ? [...negatives] : [];
  const posterior = beliefs(nodes, [...examples], denied, { model, n, beta, epsilon });
  const trial = loaded ?? matchingTrial(n);
  const chosen = new Map(trial?.chosen);
  part("trial").value = trial ? trials.indexOf(trial) : "";
  part("bias").hidden = model !== "bayes_basic";
  part("beta").value = Math.log10(beta);
  part("beta-value").value = Number(beta.toPrecision(3));
  showBeliefs(posterior);
  for (const object of objects) {
    const mark = examples.has(object) ? "example" : negatives.has(object) ? "negative" : "";
    const p = examples.size && mark !== "negative" ? generalization(nodes, posterior, object) : 0;
    set(object.bar, { height: BAR * (mark ? 1 : p), class: `bar ${mark}` });
    set(object.tile, { "aria-pressed": Boolean(mark), "data-mark": mark, "data-probability": p });
    object.tile.style.setProperty("--probability", p);
    object.predicted.textContent = MARKS[mark] ?? (examples.size ? percent(p) : "");
    object.observed.textContent = chosen.has(object.name) ? `data ${percent(chosen.get(object.name))}` : "";
  }
}

function toggle(object) {
  const [marked, other] = part("negative").checked ? [negatives, examples] : [examples, negatives];
  other.delete(object);
  if (!marked.delete(object)) marked.add(object);
  loaded = undefined;
  update();
}

function load(trial) {
  loaded = trial;
  for (const [marked, names] of [[examples, trial?.examples], [negatives, trial?.negatives]]) {
    marked.clear();
    for (const name of names ?? []) marked.add(named.get(name));
  }
  if (trial) part("learner").checked = trial.n < examples.size;
  else part("positive").checked = true;
  update();
  const [first] = examples, pane = part("objects");
  if (first) pane.scrollTop = first.tile.offsetTop - (pane.clientHeight - first.tile.offsetHeight) / 2;
}

function on(name, event, change) {
  part(name).addEventListener(event, ({ target }) => {
    change(target);
    update();
  });
}

const circles = drawTree();
drawTiles();
trials.forEach((trial, value) => add(part("trial"), "option", { value }, trial.label));
on("trial", "change", (list) => load(trials[list.value]));
on("clear", "click", () => load());
on("learner", "change", () => (loaded = undefined));
on("beta", "input", (slider) => (beta = 10 ** slider.valueAsNumber));
on("fitted", "click", () => (beta = fittedBeta ?? 1));
part("model").addEventListener("change", update);
part("projector").hidden = !document.fullscreenEnabled;
part("projector").addEventListener("click", () =>
  document.fullscreenElement ? document.exitFullscreen() : part("stage").requestFullscreen(),
);
document.addEventListener("fullscreenchange", () => {
  part("projector").textContent = document.fullscreenElement ? "Leave full screen" : "Full screen";
});
load(trials[0]);
