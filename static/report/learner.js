// The paper's equations 1 to 4, as in blick_analysis.models.paper. A test holds the two together.
// Nodes come before their parents, and the root is last and its own parent.

/** The nodes that hold an object, lowest first. */
function nodesAbove(nodes, object) {
  const path = [object.parent];
  while (path.at(-1) !== nodes.length - 1) path.push(nodes[path.at(-1)].parent);
  return path;
}

/** The nodes that hold every example and no negative one, unless all such nodes hold that one. */
function possibleNodes(nodes, examples, negatives) {
  const held = nodes.map(() => 0);
  for (const example of examples) for (const h of nodesAbove(nodes, example)) held[h] += 1;
  const left = [...nodes.keys()].filter(
    (h) => held[h] === examples.length && nodes[nodes[h].parent].height > nodes[h].height,
  );
  const ruledOut = negatives
    .map((negative) => nodesAbove(nodes, negative))
    .filter((above) => left.some((h) => !above.includes(h)))
    .flat();
  return new Set(left.filter((h) => !ruledOut.includes(h)));
}

/** The weight that a model gives each node. `n` counts the examples that the teacher chose. */
function beliefs(nodes, examples, negatives, { model, n, beta, epsilon }) {
  const possible = possibleNodes(nodes, examples, negatives);
  const logWeights = nodes.map((node, h) => {
    if (!possible.has(h)) return -Infinity;
    const bias = model === "bayes_basic" && node.basic ? beta : 1;
    const prior = (nodes[node.parent].height - node.height) * bias;
    return Math.log(prior) - (model === "similarity" ? 0 : n * Math.log(node.height + epsilon));
  });
  const most = Math.max(...logWeights);
  const only = (winner) => nodes.map((_, h) => Number(h === winner));
  if (most === -Infinity) return only(nodes.length - 1);
  if (model === "rule") return only(logWeights.findIndex((weight) => weight > most - 1e-9));
  const weights = logWeights.map((weight) => Math.exp(weight - most));
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}

function generalization(nodes, posterior, object) {
  return nodesAbove(nodes, object).reduce((sum, h) => sum + posterior[h], 0);
}
