"""How often the report's sentences are false, on simulated studies. Exits 1 if a target is missed.

    python benchmarks/verdicts.py [--runs N] [--only beta|noise|comparisons|raters]

Each study is simulated in memory and goes through the code that `fit` runs. Its people take one
hypothesis a trial from `bayes_basic` on the design's tree, and guess on 3% of their answers.
"""

import argparse
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtr

from blick.schedule.plan import schedule
from blick.study.loading import load_study
from blick_analysis import Dataset, design_tree, predict, ratings_tree
from blick_analysis.estimation import Estimation
from blick_analysis.planning.raters import Raters
from blick_analysis.report import verdicts

LEUVEN = Path(__file__).resolve().parents[2] / "shared/data/leuven-vegetables/ratings.csv"
DRAWS = 100
GUESSES, GUESS_RATE, CONSISTENCY = 0.03, 0.1, 0.5


@cache
def design(name: str, people: int):
    """The objects, every question of every trial, and the pairs that each rater is dealt."""
    study, questions, pairs = load_study(name).study, [], []
    for slot in range(people):
        for number, step in enumerate(schedule(study, slot, slot)):
            if (kind := type(step).__name__) == "Choose":
                questions += [
                    (f"p{slot}", number, "|".join(step.examples), o) for o in step.objects
                ]
            elif kind == "Rate":
                pairs.append((f"p{slot}", *step.objects))
    return (
        study.objects,
        pd.DataFrame(questions, columns=["participant", "trial", "examples", "object"]),
        pd.DataFrame(pairs, columns=["participant", "object_a", "object_b"]),
    )


def choices(name: str, people: int, beta: float, random: np.random.Generator) -> pd.DataFrame:
    items, table, _ = design(name, people)
    tree = design_tree(items)
    shown, sets = pd.factorize(table["examples"])
    chances = np.array([predict(tree, one.split("|"), "bayes_basic", beta=beta) for one in sets])
    chance = chances[shown, table["object"].map(tree.index)]
    person, trial = (table.groupby(by).ngroup() for by in ("participant", ["participant", "trial"]))
    habit = np.sqrt(CONSISTENCY) * random.standard_normal(people)[person]
    threshold = ndtr(habit + np.sqrt(1 - CONSISTENCY) * random.standard_normal(len(table))[trial])
    luck = random.random(len(table))
    selected = np.where(luck < GUESSES, luck < GUESSES * GUESS_RATE, chance > threshold)
    return table.assign(selected=selected.astype(int))


def ratings(name: str, people: int, random: np.random.Generator) -> pd.DataFrame:
    items, _, table = design(name, people)
    raters = Raters(design_tree(items))
    likeness = raters.likeness(list(zip(table["object_a"], table["object_b"], strict=True)))
    given = np.zeros(len(table))
    for rows in table.groupby("participant").indices.values():
        given[rows] = raters.rate(likeness[rows], 9, random)
    return table.assign(rating=given)


def report(label: str, share: float, *, most: float = 1, least: float = 0) -> bool:
    met = least <= share <= most
    target = f"at most {most:.0%}" if most < 1 else f"at least {least:.0%}" if least else ""
    print(f"{label:<66}{share:6.1%}  {target}{'' if met else '  MISSED'}", flush=True)
    return met


def beta_intervals(runs: int) -> list[bool]:
    met = []
    for name, people in [("online", n) for n in (20, 40, 60, 120)] + [
        ("classic", 20),
        ("classic", 120),
    ]:
        for beta in (1, 8):
            covered, sides = [], []
            for run in range(runs):
                random = np.random.default_rng([run, people, beta])
                tables = choices(name, people, beta, random), ratings(name, people, random)
                found = Estimation(
                    Dataset(design(name, people)[0], *tables), draws=DRAWS, seed=run
                ).run()
                fit = found.summary.model("bayes_basic")
                covered.append(fit["beta_low"] <= beta <= fit["beta_high"])
                sides.append(verdicts.bias_side(found, found.summary))
            label = f"{name}, {people} people, β = {beta}:"
            met.append(report(f"{label} the interval covers it", np.mean(covered), least=0.88))
            if beta == 1:
                met.append(report(f"{label} a false verdict", np.mean(np.abs(sides)), most=0.07))
            else:
                found_it = np.mean(np.equal(sides, 1))
                met.append(
                    report(f"{label} the bias is found", found_it, least=0.8 * (people >= 40))
                )
    return met


def coin_flippers(runs: int) -> list[bool]:
    items, table, _ = design("online", 30)
    judged, effects = [], []
    for run in range(runs):
        flips = np.random.default_rng(run).integers(2, size=len(table))
        found = Estimation(Dataset(items, table.assign(selected=flips)), draws=DRAWS).run()
        judged.append(not verdicts.why_no_fit(found, found.summary))
        effects.append(bool(verdicts.coincidence_side(found.summary)))
    return [
        report("30 coin-flippers: R² and β are interpreted", np.mean(judged), most=0.01),
        report("30 coin-flippers: a suspicious-coincidence verdict", np.mean(effects), most=0.1),
    ]


def idle_conditions(runs: int) -> list[bool]:
    """Two crossed factors, three levels of a third and a skewed covariate, all without effect."""
    met = []
    for people in (24, 96):
        items, any_main, any_other, covered = design("online", people)[0], [], [], []
        for run in range(runs):
            random, slots = np.random.default_rng([people, run]), np.arange(people)
            columns = {"a": slots % 2, "b": slots // 2 % 2, "c": slots % 3}
            table = pd.DataFrame(columns | {"age": 18 + random.exponential(10, people).round(1)})
            table["participant"] = [f"p{slot}" for slot in slots]
            data = Dataset(items, choices("online", people, 8, random), participants=table)
            found = Estimation(data, by=list(table)[:4], draws=DRAWS).run().comparisons
            found = found.dropna(subset="main")
            main = found[found["main"].astype(bool)]
            any_main.append(main["clear"].any())
            any_other.append(found.drop(main.index)["clear"].any())
            covered += list((main["low"] * main["high"]).dropna() <= 0)
        label = f"{people} people, four idle columns:"
        met += [
            report(f"{label} any main test is called clear", np.mean(any_main), most=0.1),
            report(f"{label} any other cell is called clear", np.mean(any_other), most=0.1),
            report(f"{label} an interval covers zero", np.mean(covered), least=0.93),
        ]
    return met


def unseen_raters(path: Path, each: int, runs: int) -> dict[str, float]:
    """The correlation of a tree from half the raters, `each` to a pair, with the others' means."""
    table = pd.read_csv(path)
    table[["object_a", "object_b"]] = np.sort(table[["object_a", "object_b"]].to_numpy(str), axis=1)
    pair, raters, scores = ["object_a", "object_b"], table["participant"].unique(), []
    for random in map(np.random.default_rng, range(runs)):
        seen = table["participant"].isin(random.permutation(raters)[: len(raters) // 2])
        dealt = table[seen].sample(frac=1, random_state=random).groupby(pair).head(each)
        plain = dealt.groupby(pair, as_index=False)["rating"].mean().assign(participant="all")
        unseen = table[~seen].groupby(pair)["rating"].mean()
        trees = {"plain means": ratings_tree(plain), "blick": ratings_tree(dealt)}
        likeness = {name: Raters(tree).likeness(list(unseen.index)) for name, tree in trees.items()}
        scores.append({name: np.corrcoef(own, unseen)[0, 1] for name, own in likeness.items()})
    return pd.DataFrame(scores).mean().to_dict()


def calibration(runs: int) -> list[bool]:
    if not LEUVEN.exists():
        print(f"{LEUVEN} is missing, so the calibration of raters is not measured.")
        return []
    scores = {each: unseen_raters(LEUVEN, each, runs) for each in (1, 2, 4)}
    for each, score in scores.items():
        found = ", ".join(f"{name} r = {r:.3f}" for name, r in score.items())
        print(f"Leuven vegetables, ratings of each pair: {each}; {found}")
    return [scores[2]["blick"] >= scores[2]["plain means"] + 0.05]


def main() -> int:
    parts = {
        "raters": calibration,
        "noise": coin_flippers,
        "comparisons": idle_conditions,
        "beta": beta_intervals,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    chosen = [parts[options.only]] if options.only else parts.values()
    met = [each for part in chosen for each in part(options.runs)]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
