"""Measure the comparison of models, and fit the constants for simulated adults.

python benchmarks/models.py recovery    which model wins when each one made the data
python benchmarks/models.py noise       how often a model is said to fit random answers
python benchmarks/models.py traits      how well `individual` recovers known parameters
python benchmarks/models.py adults      write individual/adults.json from the public data
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable, Sequence
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd

from blick_analysis import Dataset, Evidence, design_tree, load_dataset
from blick_analysis.arrays import Booleans, Floats
from blick_analysis.formats.evidence import EVIDENCE_COLUMNS
from blick_analysis.formats.taxonomy import read_objects
from blick_analysis.individual import ADULTS, Population
from blick_analysis.individual.cohort import Cohort
from blick_analysis.individual.estimates import parameter_table, people_table
from blick_analysis.individual.estimation import Estimator
from blick_analysis.individual.learner import People
from blick_analysis.individual.meanings import Hypotheses
from blick_analysis.individual.memory import History
from blick_analysis.individual.parameters import PARAMETERS, ROW, TRAITS
from blick_analysis.models.answering import Display
from blick_analysis.models.library import built_in
from blick_analysis.models.responses import Responses
from blick_analysis.scoring import compare_models

ROOT = Path(__file__).resolve().parents[1]
ITEMS = read_objects(
    (files("blick_stimuli") / "classic" / "objects.csv").read_bytes(), "objects.csv"
)
TREE = design_tree(ITEMS)
TEST = tuple(name for name, item in ITEMS.items() if item.set == "test")
OF_ONE_TREE = ("salience", "typicality")


def displays(*, alternatives: bool = False) -> list[Display]:
    """The paper's 12 trials. With `alternatives`, 6 more: one example, and another of its basic
    kind that is named or unnamed."""
    found = []
    training = [item for item in ITEMS.values() if item.set == "training"]
    for domain in sorted({item.superordinate for item in training}):
        inside = [item for item in training if item.superordinate == domain]
        kind = Counter(item.subordinate for item in inside if item.subordinate).most_common(1)[0][0]
        first, *same = (item for item in inside if item.subordinate == kind)
        near = [item for item in inside if item.basic == first.basic and item.subordinate != kind]
        far = [item for item in inside if item.basic != first.basic]
        found += [Evidence((first.name, *(i.name for i in more))) for more in ([], same, near, far)]
        if alternatives:
            found.append(Evidence((first.name,), contrast_examples=(near[0].name,)))
            found.append(Evidence((first.name,), unnamed_examples=(near[0].name,)))
    return [Display(evidence, TEST) for evidence in found]


def frame(trial: int, display: Display, who: Sequence[int], chosen: Booleans) -> pd.DataFrame:
    shown = {name: "|".join(getattr(display.evidence, name)) for name in EVIDENCE_COLUMNS}
    names = np.repeat([f"simulated-{one:05}" for one in who], len(TEST))
    answers = {"object": TEST * len(who), "selected": chosen.ravel().astype(int)}
    return pd.DataFrame({"participant": names, "trial": trial + 1, **shown, **answers})


def dataset(shown: Sequence[Display], answers: Sequence[Booleans]) -> Dataset:
    trials = enumerate(zip(shown, answers, strict=True))
    frames = [frame(n, display, range(len(chosen)), chosen) for n, (display, chosen) in trials]
    return Dataset(ITEMS, pd.concat(frames, ignore_index=True))


def recovery(runs: int, people: int, random: np.random.Generator) -> None:
    """Rows made the data, with their default parameters and β = 8."""
    shown, models = displays(alternatives=True), built_in()
    best: dict[str, Counter[str]] = {name: Counter(dict.fromkeys(models, 0)) for name in models}
    named = {name: Counter(dict.fromkeys([*models, "none"], 0)) for name in models}
    false_misses = 0
    for name, model in models.items():
        values = {"beta": 8.0} if name == "bayes_basic" else {}
        for _ in range(runs):
            found = compare_models(
                dataset(shown, model.simulate(TREE, shown, people, random, values)), TREE
            )
            assert found.verdict
            best[name][found.verdict.best] += 1
            named[name][found.verdict.winner or "none"] += 1
            false_misses += any(found.misses[found.misses["model"] == name]["clear"])
    print(f"Fewest bits, in {runs} simulated studies of {people} people each\n{_table(best)}\n")
    print(f"Named as the winner\n{_table(named)}\n")
    print(f"The true model had a clear miss in {false_misses} of {runs * len(models)} studies.")


def _table(rows: dict[str, Counter[str]]) -> str:
    return pd.DataFrame({name: dict(row) for name, row in rows.items()}).T.to_string()


def noise(runs: int, people: int, random: np.random.Generator) -> None:
    shown = displays()
    rates: dict[str, Callable[[], float | Floats]] = {
        "Coin-flippers": lambda: 0.5,
        "Each picks one object in ten": lambda: 0.1,
        "Each has a rate of their own": lambda: random.beta(1, 2, (people, 1)),
    }
    for name, rate in rates.items():
        fitted = won = 0
        for _ in range(runs):
            chance = rate()
            answers = [random.random((people, len(TEST))) < chance for _ in shown]
            verdict = compare_models(dataset(shown, answers), TREE).verdict
            assert verdict
            fitted, won = fitted + (not verdict.fits_nothing), won + bool(verdict.winner)
        print(f"{name}: a model fits in {fitted} and wins in {won} of {runs} studies of {people}.")


def cohort(data: Dataset) -> Cohort:
    responses = Responses(data, design_tree(data.items))
    return Cohort(History(responses, Hypotheses(responses.tree)), responses.trial_counts > 0)


def traits(runs: int, people: int, random: np.random.Generator) -> None:
    shown, rows = displays(), []
    for _ in range(runs):
        group, frames = People(Hypotheses(TREE), ADULTS, people, random), []
        for who in np.array_split(np.arange(people), 10):
            for trial, index in enumerate(random.permutation(len(shown))):
                frames.append(
                    frame(trial, shown[index], who.tolist(), group.answer(who, shown[index]))
                )
        everyone = cohort(Dataset(ITEMS, pd.concat(frames, ignore_index=True)))
        found = Estimator(everyone).fit()
        table = people_table(everyone, found).table
        ranks = {n: table[n].corr(pd.Series(group.parameters[ROW[n]]), "spearman") for n in TRAITS}
        for name in (*TRAITS, "contrast", "learning_rate", "one_example"):
            true, estimate = (PARAMETERS[name].free(one.typical[name]) for one in (ADULTS, found))
            rows.append((name, true, estimate, ranks.get(name, np.nan)))
    results = pd.DataFrame(rows, columns=["parameter", "true", "estimate", "rank correlation"])
    print(f"On the scale of fitting, in {runs} simulated studies of {people} people each")
    print(results.groupby("parameter", sort=False).agg(["mean", "std"]).round(2).to_string())


def adults(data: Path) -> None:
    """Lewis & Frank's people give every parameter that their trials bear on, and Choe &
    Papafragou's give the others. What neither bears on stays at the middle of its prior."""
    typical = {name: one.guess for name, one in PARAMETERS.items()}
    population = Population(typical, np.empty(0))
    for name in ("choe-papafragou", "lewis-frank"):
        everyone = cohort(load_dataset(data / name).select())
        population = Estimator(everyone).fit(OF_ONE_TREE)
        fitted = parameter_table(everyone.history, population)
        typical |= dict(zip(fitted["parameter"], fitted["typical"], strict=True))
    constants = {
        "source": "Fitted to the data of Lewis & Frank (2018) and of Choe & Papafragou",
        "typical": {name: float(f"{value:.3g}") for name, value in typical.items()},
        "loadings": population.loadings.round(2).tolist(),
    }
    path = ROOT / "analysis" / "blick_analysis" / "individual" / "adults.json"
    path.write_text(json.dumps(constants, indent=2) + "\n", encoding="utf-8")
    print(f"Wrote {path}")


def main() -> None:
    simulations = {"recovery": recovery, "noise": noise, "traits": traits}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("what", choices=[*simulations, "adults"])
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--people", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    options = parser.parse_args()
    if options.what == "adults":
        adults(options.data)
    else:
        simulations[options.what](options.runs, options.people, np.random.default_rng(options.seed))


if __name__ == "__main__":
    main()
