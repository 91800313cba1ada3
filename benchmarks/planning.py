"""The figures in docs/planning.md.

    python -m benchmarks.planning [people] [chance] [experiments] [speed]

people       planned power, against resampling the real people of ../shared/data
chance       how large those gaps are by chance alone, with only 50 people to resample
experiments  planned power, against simulated data sets that go through files and `fit`
speed        processor time of the commands
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from blick.simulation.dataset import simulate_dataset
from blick.simulation.design import design_of
from blick.simulation.population import expected_people
from blick.study.loading import load_study
from blick_analysis import load_dataset
from blick_analysis.estimation import Estimation
from blick_analysis.planning import Assumptions, Goal, power_of
from tests.support.real_power import cases, gaps, lookalikes

EXPERIMENTS, LOOKALIKES = 200, 100


def people() -> None:
    print("people: N for 80% power, and planned less real power where the real is 50, 80 and 90%")
    for case in cases(Path(__file__).resolve().parents[2] / "shared"):
        needed, differences = gaps(case)
        points = " ".join(f"{100 * gap:+5.1f}" for gap in differences)
        print(f"  {case.name:72} planned {needed[0]:4}, real {needed[1]:4}   {points}", flush=True)


def chance() -> None:
    print(f"chance: the largest gap for {LOOKALIKES} sets of 50 simulated people with the same d")
    for d in (1.27, -0.18):
        largest = np.array([max(gaps(case)[1], key=abs) for case in lookalikes(d, LOOKALIKES)])
        low, high = 100 * np.percentile(largest, [5, 95])
        over = np.mean(abs(largest) > 0.05)
        print(
            f"  d = {d}: {over:.0%} over 5 points; 90% from {low:+.0f} to {high:+.0f}", flush=True
        )


def experiments() -> None:
    print(f"experiments: how many of {EXPERIMENTS} reports find it, and the power that was planned")
    ages = {"age_months:36": 0.1, "age_months:72": 0.8}
    both = {"one-first,simultaneous": 0.8, "one-first,sequential": 0.15}
    for name, size, by, stated, term, kind in (
        ("sampling", 40, ["sampling"], {"rates": {"learner": 0.45}}, "sampling", "subordinate"),
        ("children", 48, ["age_months"], {"rates": ages}, "age_months", "one"),
        ("order-effects", 40, ["order", "timing"], {"rates": both}, "order:timing", "one"),
    ):
        loaded, assumed = load_study(name), Assumptions(**stated)  # type: ignore[arg-type]
        expected = expected_people(loaded.study, assumed, by)
        design = design_of(loaded.study, expected.raters, 0)
        curves = power_of(design, expected, by, Goal(largest=size), 0)[1][-1].curves
        planned = next(c for c in curves if c.test.startswith(f"{term} after {kind}")).power[-1]
        found = [_finds(part, by, term, kind) for part in _data_sets(loaded, size, assumed)]
        print(f"  {name}, N = {size}, {term}: {np.mean(found):.1%}, {planned:.1%}", flush=True)


def _data_sets(loaded: Any, size: int, assumed: Assumptions) -> Any:
    with TemporaryDirectory() as folder:
        simulate_dataset(loaded, Path(folder), size * EXPERIMENTS, assumed)
        whole = load_dataset(folder)
    whole.participants["experiment"] = (pd.to_numeric(whole.participants["slot"]) // size).map(str)
    return (whole.select([f"experiment={number}"]) for number in range(EXPERIMENTS))


def _finds(data: Any, by: list[str], term: str, kind: str) -> bool:
    compared = Estimation(data, by=by, draws=100).run().conditions
    return any(
        t.name == term and one.kind == kind and one.main and one.differs for t, one in compared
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
        "power contrast",
        "power order-effects --effect 1.3 --effect three-first=0",
    ):
        with TemporaryDirectory() as out:
            taken = seconds("-m", "blick", *command.split(), "--out", out)
        print(f"  {command}: {taken / unit:.1f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (people, chance, experiments, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
