"""Planned power beside real power: SciPy's tests on real people, drawn again with replacement."""

import warnings
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from blick.simulation.design import design_of
from blick.simulation.population import expected_people
from blick.study.loading import load_study
from blick_analysis.formats.taxonomy import example_kind, match_level, read_objects
from blick_analysis.planning import Assumptions, Goal, power_of
from blick_analysis.planning.comparisons import coincidence_scores
from blick_analysis.planning.pool import simulate_pool

RUNS = 4000
POWERS = (0.5, 0.8, 0.9)
KEPT = "picked_right == 1 & other_kind_accepted == 0 & checks_passed == 4 & same_kind_accepted == 5"


class Case(NamedTuple):
    """`planned()` gives a curve, and `real(size, rng)` the p of many experiments."""

    name: str
    planned: Callable
    real: Callable


def gaps(case):
    """The planned and the real sample for 80%, and planned less real power at `POWERS`."""
    curve, rng = case.planned(), np.random.default_rng(0)
    real = cache(lambda size: float((case.real(size, rng) < 0.05).mean()))
    sizes = curve.participants.tolist()
    places = [min(bisect_left(sizes, power, key=real), len(sizes) - 1) for power in POWERS]
    differences = [curve.power[place] - real(sizes[place]) for place in places]
    return (curve.needed(0.8), sizes[places[1]]), differences


def cases(shared):
    yield from _coincidence_cases(_basic_choices(shared / "data/lewis-frank"))
    yield from _contrast_cases(_basic_choices(shared / "data/choe-papafragou"))
    yield from _sampling_cases(_basic_choices(shared / "data/teacher-learner"))


def lookalikes(d, count):
    """Experiments of 50 simulated adults that show this d. Their plan is right by construction, so
    their gaps are those that come of having only 50 people to draw from."""
    study, rng = load_study("online").study, np.random.default_rng(0)
    people = expected_people(study, Assumptions(effects={"": d}), ())
    design = design_of(study, people.raters, 0)
    pool = coincidence_scores(simulate_pool(design, people.learner, 0), design)[:, 0, ::-1]
    samples = pool[rng.integers(len(pool), size=(200 * count, 50))]
    shown = -np.diff(samples.mean(axis=1))[:, 0] / samples.var(axis=1, ddof=1).mean(axis=1) ** 0.5
    planned = cache(partial(_curve, "online", effects={"": d}))
    for rates in samples[abs(shown - d).argsort()[:count]]:
        yield Case(f"online --effect {d}", planned, _paired(pd.DataFrame(rates)))


def _coincidence_cases(choices):
    rates = choices.pivot_table("selected", ["order", "experiment", "participant"], "kind")
    rates = rates[["one", "subordinate"]]
    first, later = rates.loc["one-first"], rates.loc["three-first"]
    yield Case("online: one-first", partial(_curve, "online"), _paired(first))
    groups = {"one-first": first, "everyone": rates}
    groups |= {f"experiment {e}": own for e, own in rates.groupby("experiment")}
    for name, own in groups.items():
        if abs(d := round(-own.mean().diff().iloc[1] / own.var().mean() ** 0.5, 2)) > 0.15:
            planned = partial(_curve, "online", effects={"": d})
            yield Case(f"online --effect {d}: {name}", planned, _paired(own))
    effects = [own["one"] - own["subordinate"] for own in (first, later)]
    planned = partial(_curve, "order-effects")
    yield Case("order-effects: everyone", planned, _balanced(*effects))
    planned = partial(_curve, "order-effects", "order", by=["order"])
    yield Case("order-effects --by order: everyone", planned, _corrected(first, later))


def _contrast_cases(choices):
    for experiment, other in (("contrast", "none"), ("label", "unnamed")):
        own = choices[choices["experiment"] == experiment]
        place = own.groupby(["participant", "alternative"])["trial"].rank("dense")
        for trials in (4, 2):
            # With two trials, each person stands once for their earlier and once for their later.
            parts = [own["participant"], (place - 1) // trials]
            rates = own.pivot_table("selected", parts, "alternative")
            shape = partial(_with_trials, (other, "named"), trials)
            planned = partial(
                _curve, "contrast", "alternative after one example", ["alternative"], shape
            )
            yield Case(
                f"contrast, {trials} trials each: {other} and named", planned, _paired(rates)
            )


def _sampling_cases(choices):
    test = "sampling after subordinate examples"
    for name, own in {
        "those kept": choices.query(KEPT),
        "everyone": choices,
        "experiment 4, kept": choices.query(KEPT + " & experiment == 4"),
    }.items():
        rates = own.groupby(["sampling", "participant"])["selected"].mean()
        means = rates.groupby("sampling").mean().round(3).to_dict()
        stated = {} if name == "those kept" else means
        options = "".join(f" --rate {level}={rate}" for level, rate in stated.items())
        planned = partial(_curve, "sampling", test, ["sampling"], rates=stated)
        yield Case(
            f"sampling{options}: {name}", planned, _welch(rates["teacher"], rates["learner"])
        )


def _basic_choices(folder):
    items = read_objects((folder / "objects.csv").read_bytes(), "objects.csv")
    choices = pd.read_csv(folder / "choices.csv")
    sets = {text: [items[name] for name in text.split("|")] for text in set(choices["examples"])}
    choices["kind"] = choices["examples"].map({k: example_kind(v) for k, v in sets.items()})
    match = cache(lambda examples, name: match_level(items[name], sets[examples]))
    basic = [level == "basic" for level in map(match, choices["examples"], choices["object"])]
    return choices[basic].merge(pd.read_csv(folder / "participants.csv"))


def _curve(name, test="effect", by=(), shape=lambda design: design, **assumed):
    study = load_study(name).study
    people = expected_people(study, Assumptions(**assumed), by)
    design = shape(design_of(study, people.raters, 0))
    design = design if by else replace(design, factors={})
    parts = power_of(design, people, by, Goal(), 0)[1]
    return next(curve for part in parts for curve in part.curves if curve.test == test)


def _with_trials(levels, count, design):
    """The design of Choe & Papafragou's experiments, which had two of the three conditions."""
    shown = [display for slot in design.slots for display in slot]
    each = ([d for d in shown if d.evidence.conditions["alternative"] == at] for at in levels)
    return replace(design, slots=[[d for own in each for d in own[:count]]], cells=1)


def _drawn(values, size, rng):
    return np.asarray(values)[rng.integers(len(values), size=(RUNS, size))]


def _p(test, *samples, **options):
    """Where nobody varies there is no t, and no finding."""
    with warnings.catch_warnings(action="ignore"):
        result = test(*samples, axis=1, **options)
    return np.where(abs(result.statistic) < 1e6, result.pvalue, 1)


def _paired(rates):
    differences = rates.iloc[:, 0] - rates.iloc[:, 1]
    return lambda size, rng: _p(stats.ttest_1samp, _drawn(differences, size, rng), 0)


def _balanced(*groups):
    def real(size, rng):
        return _p(stats.ttest_1samp, np.hstack([_drawn(g, size // 2, rng) for g in groups]), 0)

    return real


def _welch(*groups):
    def real(size, rng):
        return _p(stats.ttest_ind, *(_drawn(g, size // 2, rng) for g in groups), equal_var=False)

    return real


def _corrected(*groups):
    """The effect's difference between the groups, after Holm's correction for both rates' tests."""

    def real(size, rng):
        scores = [_drawn(g, size // 2, rng) @ [[1, 1, 0], [-1, 0, 1]] for g in groups]
        p = _p(stats.ttest_ind, *scores, equal_var=False)
        steps = np.sort(p) * [3, 2, 1]
        return np.where(np.sort(p) <= p[:, :1], steps, 0).max(axis=1)

    return real
