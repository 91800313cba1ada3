"""The figures in docs/planning.md: simulated data sets go through files and the real `fit`.

    python benchmarks/planning.py [beta] [models] [rates] [speed]

With no argument, all four run, in about six minutes of processor time.
"""

import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from tqdm import trange

from blick.simulation.dataset import simulate_dataset
from blick.simulation.planning import plan_study
from blick.simulation.population import Assumptions
from blick.study.loading import load_study
from blick_analysis import fit
from blick_analysis.models.paper import MODELS
from blick_analysis.planning.power import Goal
from blick_analysis.stats.summary import Summary

PEOPLE = 36
DRAWS = 500


def experiments(study: str, people: int, count: int, **assumed: Any) -> Iterator[Summary]:
    loaded = load_study(study)
    for seed in trange(count, leave=False, disable=not sys.stderr.isatty()):
        with TemporaryDirectory() as folder:
            simulate_dataset(loaded, Path(folder), people, Assumptions(seed=seed, **assumed))
            summary = fit(folder, draws=DRAWS).summary
        assert summary
        yield summary


def beta() -> None:
    print(f"beta: median estimate (middle 90%), and how often the interval holds it; N = {PEOPLE}")
    for study, noise, count in (
        ("order-effects", 0, 50),
        ("order-effects", None, 50),
        ("classic", None, 25),
    ):
        for true in (1, 8, 40):
            summaries = experiments(study, PEOPLE, count, beta=true, noise=noise)
            fits = [summary.model("bayes_basic") for summary in summaries]
            low, median, high = np.percentile([each["beta"] for each in fits], [5, 50, 95])
            held = sum(each["beta_low"] <= true <= each["beta_high"] for each in fits)
            print(
                f"  {study}, noise {noise}, beta {true}: "
                f"{median:.2f} ({low:.2f} to {high:.2f}), {held} of {count}"
            )


def best_model(summary: Summary) -> str:
    """`bayes_basic` contains `bayes`, so it wins only if β's interval leaves out 1."""
    biased = summary.model("bayes_basic")
    needs_beta = not biased["beta_low"] <= 1 <= biased["beta_high"]
    rivals = [model for model in MODELS if needs_beta or model != "bayes_basic"]
    return max(rivals, key=lambda model: summary.model(model)["r2"])


def models() -> None:
    print(f"models: the best fit, by generating model; N = {PEOPLE}")
    for study, count in (("order-effects", 25), ("classic", 25)):
        for model in MODELS:
            winners = Counter(map(best_model, experiments(study, PEOPLE, count, learner=model)))
            print(f"  {study}, {model}: {dict(winners)}")


def rates() -> None:
    print("rates: significant by fit's t test, by its interval, and as blick power says")
    for study, people, count, assumed in (
        ("order-effects", 36, 500, {"learner": "null"}),
        ("children", 36, 500, {"learner": "null"}),
        ("order-effects", 12, 200, {"learner": "bayes"}),
        ("children", 16, 200, {}),
    ):
        by_test = by_interval = 0
        for summary in experiments(study, people, count, **assumed):
            by_test += summary.coincidence["p"] < 0.05
            by_interval += summary.coincidence["d_low"] > 0 or summary.coincidence["d_high"] < 0
        goal = Goal(largest=people)
        planned = plan_study(load_study(study).study, Assumptions(**assumed), goal).curves[0]
        print(
            f"  {study}, N = {people}, {assumed}, {count} data sets: "
            f"{by_test / count:.1%}, {by_interval / count:.1%}, {planned.power[-1]:.1%}"
        )


def speed() -> None:
    def seconds(*arguments: str) -> float:
        start = os.times()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        end = os.times()
        return end.children_user + end.children_system - start.children_user - start.children_system

    unit = seconds("-c", "import pandas, scipy.stats, matplotlib.pyplot")
    print(f"speed: CPU time, in imports of pandas, scipy.stats and pyplot ({unit:.1f} s)")
    for command in (
        "simulate classic",
        "simulate classic --participants 1000",
        "power classic",
        "power order-effects --effect 1.3 --effect three-first=0",
    ):
        with TemporaryDirectory() as out:
            taken = seconds("-m", "blick", *command.split(), "--out", out)
        print(f"  {command}: {taken / unit:.1f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (beta, models, rates, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
