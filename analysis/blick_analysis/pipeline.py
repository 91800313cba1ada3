"""From a data set to its results."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from blick_analysis import sources
from blick_analysis.bootstrap import DRAWS
from blick_analysis.dataset.loading import Dataset
from blick_analysis.dataset.selection import conditions, exclusion_rules, refuse_unknown
from blick_analysis.estimation import Estimation
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.rules import Rule, Rules, parse_rules
from blick_analysis.formats.tables import column_name
from blick_analysis.models.library import ModelSource, load_models
from blick_analysis.models.paper import EPSILON
from blick_analysis.norming import norming_of
from blick_analysis.results import Results
from blick_analysis.scoring import compare_models
from blick_analysis.sources import DatasetSource
from blick_analysis.stats.comparisons import MOST_ASKED
from blick_analysis.stats.factors import TRAITS
from blick_analysis.stats.summary import sensitivity

EPSILON_RANGE = (0.001, 10.0)
DRAWS_RANGE = (100, 100_000)


def fit(
    dataset: DatasetSource,
    *,
    where: Rules = (),
    exclude: Rules = (),
    by: str | Sequence[str] | None = None,
    ratings: DatasetSource | pd.DataFrame | None = None,
    features: str | Path | pd.DataFrame | None = None,
    models: ModelSource = (),
    individual: bool = False,
    holdout: DatasetSource | None = None,
    epsilon: float = EPSILON,
    draws: int = DRAWS,
    seed: int = 0,
    progress: bool = False,
) -> Results:
    """Analyse a data set, as `blick fit` does. Nothing is written until `Results.save`.

    >>> results = fit("my-data", by=["order", "age"], exclude=["checks_passed<4"])
    >>> results.comparisons  # a data frame
    >>> results.save("my-report")
    """
    by = list(dict.fromkeys(map(column_name, [by] if isinstance(by, str) else by or ())))
    _refuse_impossible(epsilon, draws, seed, by)
    if ratings is not None and features is not None:
        raise InputError("A tree comes from --ratings or from --features. Give only one.")
    where, asked = parse_rules(where), parse_rules(exclude)
    own_models = load_models(models)
    whole = sources.loaded(dataset)
    exclude = parse_rules([*exclusion_rules(whole.study), *asked])
    for column in (column for column in by if column not in TRAITS):
        refuse_unknown(column, whole.participants.columns, whole.trial_columns)
    held_out = None if holdout is None else _held_out(holdout, asked)
    given = None
    if (source := features if ratings is None else ratings) is not None:
        given = sources.other_ratings(source, whole, features=ratings is None)

    estimation = Estimation(whole, where, by, given, epsilon, draws, seed, progress)
    results = estimation.run(exclude)
    had_answers = bool(len(whole.choices) or len(whole.scale_ratings))
    needs_choices = bool(own_models or individual or held_out)
    _refuse_missing(results, by, had_answers=had_answers, needs_choices=needs_choices)
    results.options = {
        "where": conditions(where),
        "exclude": list(map(str, asked)),
        "ratings": sources.name_of(ratings),
        "features": sources.name_of(features),
        "by": by[0] if len(by) == 1 else by or None,
        "models": sources.names_of(models),
        "individual": individual,
        "holdout": sources.name_of(holdout),
        **results.options,
    }
    results.reruns = estimation.reruns(results)
    if held_out:
        results.simulated |= held_out.simulated
        results.hashes |= sources.under("--holdout", sources.hashes(held_out))
    if results.summary:
        results.sensitivity = sensitivity(results.summary.answers, results.tree, epsilon)
        results.groups = estimation.groups(results)
        results.contest = partial(
            compare_models,
            results.dataset,
            results.tree,
            models=own_models,
            individual=individual,
            holdout=held_out,
            epsilon=epsilon,
            seed=seed,
            progress=progress,
        )
        if needs_choices:  # What was asked for is done now, and fails now if it must.
            results.comparison = results.contest()
    results.norming = norming_of(results.dataset)
    return results


def _held_out(source: DatasetSource, exclude: list[Rule]) -> Dataset:
    """Models are scored on people who pass the same rules as those whom they were fitted to."""
    other = sources.loaded(source)
    known = [rule for rule in exclude if rule.column in (*other.participants, *other.trial_columns)]
    return other.select(other.selection((), [*exclusion_rules(other.study), *known]))


def _refuse_missing(
    results: Results, by: Sequence[str], *, had_answers: bool, needs_choices: bool
) -> None:
    selection = results.selection
    on_trials = [rule for rule in selection.where if rule.column not in selection.kept]
    removed = on_trials or results.excluded_trials or any(selection.by_rule.values())
    if removed and had_answers and not results.outcomes:
        rules = ", ".join(map(str, [*on_trials, *selection.exclude]))
        raise InputError(f"No answers are left to analyse after these rules: {rules}.")
    if (by and not results.outcomes) or (needs_choices and not results.summary):
        raise InputError(
            "--by, --models, --individual and --holdout need choices, and none are analysed."
        )
    known = {f.name for factors in results.conditions.factors.values() for f in factors}
    if varying := [column for column in by if column not in known]:
        raise InputError(
            f"{varying[0]} changes within a trial. --by takes a column that describes a "
            "participant or a whole trial."
        )


def _refuse_impossible(epsilon: float, draws: int, seed: int, by: Sequence[str]) -> None:
    for name, value, (low, high) in (
        ("epsilon", epsilon, EPSILON_RANGE),
        ("draws", draws, DRAWS_RANGE),
        ("seed", seed, (0, 2**32 - 1)),
    ):
        if not low <= value <= high:
            raise InputError(f"{name} must be from {low:,} to {high:,}, not {value}.")
    if len(by) > MOST_ASKED:
        raise InputError(f"--by takes at most {MOST_ASKED} columns, not {len(by)}.")
