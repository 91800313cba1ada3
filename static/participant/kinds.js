// A kind of step is the script steps/KIND.js. It exports a function named KIND, which takes the
// step, a scene and all the run's steps, and resolves to the step's value. It may also export:
//   weight       roughly how long the step takes beside a rating, so that progress moves evenly
//   countedWith  another kind, with which it shares its "3 of 12"

export async function loadKinds(steps) {
  const names = [...new Set(steps.map(({ kind }) => kind))];
  const load = async (name) => [name, await import(`./steps/${name}.js`)];
  const scripts = Object.fromEntries(await Promise.all(names.map(load)));
  return {
    numbered: (steps) => numbered(steps, scripts),
    perform: (step, scene) => scripts[step.kind][step.kind](step, scene, steps),
  };
}

/** Gives each step its `number` of `total` among the like ones, and the `progress` before it. */
function numbered(steps, scripts) {
  const group = ({ kind }) => scripts[kind].countedWith ?? kind;
  const counts = {};
  let weight = 0;
  return steps
    .map((step) => {
      const number = (counts[group(step)] = (counts[group(step)] ?? 0) + 1);
      const progress = weight;
      weight += scripts[step.kind].weight ?? 1;
      return { ...step, number, progress };
    })
    .map((step) => ({ ...step, total: counts[group(step)], progress: step.progress / weight }));
}
