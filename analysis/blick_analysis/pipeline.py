"""From a data set to its results."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from blick_analysis import sources
from blick_analysis.bootstrap import DRAWS
from blick_analysis.dataset.loading import Dataset
from blick_analysis.dataset.selection import conditions, refuse_unknown
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.rules import Rule, Rules, parse_rules
from blick_analysis.formats.tables import column_name
from blick_analysis.models.paper import EPSILON
from blick_analysis.results import Results
from blick_analysis.sources import Ratings, Source
from blick_analysis.stats.cells import Answers
from blick_analysis.stats.comparisons import MOST_ASKED, compare_conditions
from blick_analysis.stats.factors import TRAITS
from blick_analysis.stats.groups import fit_groups
from blick_analysis.stats.summary import Summary, sensitivity, summarise
from blick_analysis.tree.hierarchy import RatedObjects, Tree, design_tree
from blick_analysis.tree.reliability import Reliability, assess, resampled_trees

EPSILON_RANGE = (0.001, 10.0)
DRAWS_RANGE = (100, 100_000)
_FLAGGED = Rule("flags", "!=", "")
# Separate streams of random numbers keep each estimate the same when another analysis is added.
_RATERS, _PEOPLE, _GROUPS = range(3)


def fit(
    dataset: Source,
    *,
    where: Rules = (),
    exclude: Rules = (),
    by: str | Sequence[str] | None = None,
    ratings: Source | pd.DataFrame | None = None,
    features: str | Path | pd.DataFrame | None = None,
    individual: bool = False,
    holdout: Source | None = None,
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
    whole = sources.loaded(dataset)
    exclude = parse_rules([*sources.study_rules(whole), *asked])
    for column in (column for column in by if column not in TRAITS):
        refuse_unknown(column, whole.participants.columns, sources.trial_columns(whole))
    held_out = None
    if holdout is not None:
        other = sources.loaded(holdout)
        held_out = sources.selected(other, (), sources.study_rules(other))[0]
    given = None
    if (source := features if ratings is None else ratings) is not None:
        given = sources.other_ratings(source, whole, features=ratings is None)
    options = {
        "where": conditions(where),
        "exclude": list(map(str, asked)),
        "ratings": sources.name_of(ratings),
        "features": sources.name_of(features),
        "by": by[0] if len(by) == 1 else by or None,
        "individual": individual,
        "holdout": sources.name_of(holdout),
        "epsilon": epsilon,
        "draws": draws,
        "seed": seed,
    }

    job = _Job(whole, where, by, given, options, progress)
    results = job.estimate(exclude)
    job.refuse_missing(results, needs_choices=bool(individual or held_out))
    results.reruns = dict(job.reruns(results))
    if summary := results.summary:
        results.sensitivity = sensitivity(summary.answers, results.tree, epsilon)
        for_groups = job.random(_GROUPS)
        results.groups = fit_groups(
            results.dataset,
            summary.answers.trials,
            results.conditions.factors["choices"],
            lambda own: job.summarise(own, results.tree, results.reliability, for_groups),
            progress,
        )
    if held_out:
        results.simulated |= held_out.simulated
        results.hashes |= sources.under("--holdout", sources.hashes(held_out))
    if individual or held_out:
        from blick_analysis.individual import analyse

        results.individual = analyse(
            results.dataset,
            results.tree,
            individual=individual,
            holdout=held_out,
            epsilon=epsilon,
            seed=seed,
            progress=progress,
        )
    return results


@dataclass(frozen=True)
class _Job:
    """All that stays the same when the estimates are made again under other exclusion rules."""

    whole: Dataset
    where: list[Rule]
    by: list[str]
    given: Ratings | None
    options: dict[str, Any]
    progress: bool

    def random(self, stream: int) -> np.random.Generator:
        return np.random.default_rng(self.options["seed"]).spawn(stream + 1)[stream]

    def estimate(self, exclude: list[Rule], earlier: Results | None = None) -> Results:
        part, selection = sources.selected(self.whole, self.where, exclude)
        rated = self.given or sources.own_ratings(self.whole, part.ratings)
        if earlier and earlier.ratings.index.equals(rated.table.index):
            tree, reliability = earlier.tree, earlier.reliability
        else:
            tree, reliability = self._tree(rated.table)
        summary, outcomes = None, {}
        if not part.choices.empty:
            answers = Answers(part.choices, part.items)
            summary = self.summarise(answers, tree, reliability, self.random(_PEOPLE))
            outcomes["choices"] = answers.trials
        return Results(
            dataset=part,
            everyone=self.whole.participants,
            selection=selection,
            excluded_trials=selection.excluded_trials(self.whole.choices),
            ratings=rated.table,
            tree=tree,
            reliability=reliability,
            simulated=part.simulated or rated.simulated,
            options=self.options,
            hashes=sources.hashes(self.whole) | rated.hashes,
            outcomes=outcomes,
            summary=summary,
            conditions=compare_conditions(outcomes, part.participants, self.by, part.study),
        )

    def summarise(
        self, answers: Answers, tree: Tree, quality: Reliability | None, random: np.random.Generator
    ) -> Summary:
        settings = {name: self.options[name] for name in ("epsilon", "draws")}
        trees = quality.trees if quality else None
        return summarise(answers, tree, trees, **settings, random=random, progress=self.progress)

    def reruns(self, results: Results) -> list[tuple[str, Results]]:
        rules = {}
        if sum(results.selection.by_rule.values()) or results.excluded_trials:
            rules["before_exclusions"] = list[Rule]()
        flagged = results.flagged.get("participant", pd.Series())
        if len(flagged) and not results.analysed["participant"].isin(flagged).all():
            rules["without_flagged"] = [*results.selection.exclude, _FLAGGED]
        return [(name, self._lightened(self.estimate(own, results))) for name, own in rules.items()]

    def refuse_missing(self, results: Results, *, needs_choices: bool) -> None:
        selection = results.selection
        on_trials = [rule for rule in self.where if rule.column not in selection.kept]
        if not results.outcomes and (
            on_trials or results.excluded_trials or any(selection.by_rule.values())
        ):
            rules = ", ".join(map(str, [*on_trials, *selection.exclude]))
            raise InputError(f"No answers are left to analyse after these rules: {rules}.")
        if (self.by and not results.outcomes) or (needs_choices and not results.summary):
            raise InputError(
                "--by, --models, --individual and --holdout need choices, and none are analysed."
            )
        known = {f.name for factors in results.conditions.factors.values() for f in factors}
        if varying := [column for column in self.by if column not in known]:
            raise InputError(
                f"{varying[0]} changes within a trial. --by takes a column that describes a "
                "participant or a whole trial."
            )

    def _lightened(self, rerun: Results) -> Results:
        """A rerun's copy of the answers would otherwise stay in memory, unused."""
        rerun.dataset.choices = rerun.dataset.choices[:0].copy()
        return rerun

    def _tree(self, ratings: pd.DataFrame) -> tuple[Tree, Reliability | None]:
        if ratings.empty and not self.whole.items:
            raise InputError("There is nothing to analyse: no objects.csv, and no usable ratings.")
        if ratings.empty:
            return design_tree(self.whole.items), None
        rated, random = RatedObjects(ratings, self.whole.items), self.random(_RATERS)
        trees = resampled_trees(rated, self.options["draws"], random, self.progress)
        return rated.tree, assess(trees, random)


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
