// The report inlines this after learner.js, as one script.

const part = (name) => document.getElementById(`explorer-${name}`);
const { nodes, objects, trials, epsilon, beta: fittedBeta } = JSON.parse(part("data").textContent);
const named = new Map(objects.map((object) => [object.name, object]));
const examples = new Set();

const WIDTH = 900, TOP = 26, FLOOR = 176, LEAF = 186, BAR = 34;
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
    object.tile = add(part("objects"), "button", { type: "button", "data-name": object.name });
    if (object.picture) add(object.tile, "img", { src: object.picture, alt: "" });
    add(object.tile, "span", { class: "name" }, object.name);
    object.predicted = add(object.tile, "strong");
    object.observed = add(object.tile, "small");
    object.tile.addEventListener("click", () => toggle(object));
    for (const [event, on] of [["pointerenter", true], ["pointerleave", false]]) {
      object.tile.addEventListener(event, () => object.slot.classList.toggle("pointed", on));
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
  marks.replaceChildren();
  ranked.forEach(([node, p], rank) => {
    const [cx, cy, r] = [x(node.position), y(node.height), 15 * Math.sqrt(p)];
    add(add(marks, "circle", { cx, cy, r }), "title", {}, `${describe(node)}: ${percent(p)}`);
    if (!examples.size || rank >= 4 || p < 0.05) return;
    const side = cx < x(ranked[0][0].position) ? -1 : 1; // away from the largest circle
    const place = { x: cx + side * (r + 3), y: cy - 4, "text-anchor": side < 0 ? "end" : "start" };
    add(marks, "text", place, percent(p));
  });
  const meanings = ranked.slice(0, 4).map(([node, p]) => `${describe(node)} (${percent(p)})`);
  part("beliefs").textContent = examples.size
    ? `The word probably means: ${meanings.join("; ")}.`
    : "No examples yet, so the circles show the prior. Pick an object below.";
}

/** The trial of the study that had just these examples, if any. */
function matchingTrial(n) {
  return trials.findIndex(
    (trial) =>
      trial.n === n &&
      trial.examples.length === examples.size &&
      trial.examples.every((name) => examples.has(named.get(name))),
  );
}

function update() {
  const model = part("model").value;
  const beta = 10 ** part("beta").valueAsNumber;
  const n = part("learner").checked ? Math.min(1, examples.size) : examples.size;
  const posterior = beliefs(nodes, [...examples], { model, n, beta, epsilon });
  const trial = matchingTrial(n);
  const chosen = new Map(trials[trial]?.chosen);
  part("trial").value = trial < 0 ? "" : trial;
  part("bias").hidden = model !== "bayes_basic";
  part("beta-value").value = Number(beta.toPrecision(3));
  showBeliefs(posterior);
  for (const object of objects) {
    const p = examples.size ? generalization(nodes, posterior, object) : 0;
    const picked = examples.has(object);
    set(object.bar, { height: BAR * p, class: picked ? "bar picked" : "bar" });
    set(object.tile, { "aria-pressed": picked, "data-probability": p });
    object.tile.style.setProperty("--probability", p);
    object.predicted.textContent = picked ? "example" : examples.size ? percent(p) : "";
    object.observed.textContent = chosen.has(object.name) ? `data ${percent(chosen.get(object.name))}` : "";
  }
}

function toggle(object) {
  if (!examples.delete(object)) examples.add(object);
  update();
}

function load(trial) {
  examples.clear();
  for (const name of trial?.examples ?? []) examples.add(named.get(name));
  if (trial) part("learner").checked = trial.n < trial.examples.length;
  update();
}

const marks = drawTree();
drawTiles();
trials.forEach((trial, value) => {
  const picker = trial.n < trial.examples.length ? " (learner picked)" : "";
  add(part("trial"), "option", { value }, `${trial.kind}: ${trial.examples.join(", ")}${picker}`);
});
part("beta").value = Math.log10(fittedBeta);
part("trial").addEventListener("change", (event) => load(trials[event.target.value]));
part("clear").addEventListener("click", () => load());
for (const name of ["model", "beta", "learner"]) {
  for (const event of ["input", "change"]) part(name).addEventListener(event, update);
}
load(trials[0]);
