"""The tree, the cells and the comparisons of conditions, for one selection of people."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from blick_analysis import sources
from blick_analysis.bootstrap import DRAWS
from blick_analysis.dataset.loading import Dataset
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.rules import Rule
from blick_analysis.models.paper import EPSILON
from blick_analysis.results import Results
from blick_analysis.sources import TreeRatings
from blick_analysis.stats.cells import CellAnswers
from blick_analysis.stats.comparisons import compare_conditions
from blick_analysis.stats.graded import graded_trials
from blick_analysis.stats.groups import Groups, fit_groups
from blick_analysis.stats.summary import Summary, summarise
from blick_analysis.tree.hierarchy import RatedObjects, Tree, design_tree
from blick_analysis.tree.reliability import Reliability, assess, resampled_trees

_FLAGGED = Rule("flags", "!=", "")
_REPEATED = Rule("(repeated run)", "=", "1")
# Separate streams of random numbers keep each estimate the same when another analysis is added.
_RATERS, _PEOPLE, _GROUPS = range(3)


@dataclass(frozen=True)
class Estimation:
    """All that stays the same when the estimates are made again under other exclusion rules."""

    whole: Dataset
    where: Sequence[Rule] = ()
    by: Sequence[str] = ()
    given: TreeRatings | None = None
    epsilon: float = EPSILON
    draws: int = DRAWS
    seed: int = 0
    progress: bool = False

    def run(self, exclude: Sequence[Rule] = (), earlier: Results | None = None) -> Results:
        selection = self.whole.selection(self.where, exclude)
        part = self.whole.select(selection)
        rated = self.given or sources.own_ratings(self.whole, part.ratings)
        if earlier and earlier.ratings.index.equals(rated.table.index):
            tree, reliability = earlier.tree, earlier.reliability
        else:
            tree, reliability = self._tree(rated.table)
        summary, outcomes = None, {}
        if not part.choices.empty:
            answers = CellAnswers(part.choices, part.items)
            summary = self._summarise(answers, tree, reliability, self._random(_PEOPLE))
            outcomes["choices"] = answers.trials
        outcomes |= graded_trials(part)
        return Results(
            dataset=part,
            everyone=self.whole.participants,
            selection=selection,
            excluded_trials=sum(
                map(selection.excluded_trials, (self.whole.choices, self.whole.scale_ratings))
            ),
            ratings=rated.table,
            tree=tree,
            reliability=reliability,
            simulated=part.simulated or rated.simulated,
            options={"epsilon": self.epsilon, "draws": self.draws, "seed": self.seed},
            tree_file=rated.name,
            hashes=sources.hashes(self.whole) | rated.hashes,
            outcomes=outcomes,
            summary=summary,
            conditions=compare_conditions(outcomes, part.participants, self.by, part.study),
        )

    def reruns(self, results: Results) -> dict[str, Results]:
        reruns, rules = {}, results.selection.exclude
        if sum(results.selection.by_rule.values()) or results.excluded_trials:
            reruns["before_exclusions"] = self._again([], results)
        flagged = results.flagged.get("participant", pd.Series())
        if len(flagged) and not results.analysed["participant"].isin(flagged).all():
            reruns["without_flagged"] = self._again([*rules, _FLAGGED], results)
        if repeated := results.repeated_runs:
            whole = copy(self.whole)
            marks = whole.participants["participant"].isin(repeated).astype(int)
            whole.participants = whole.participants.assign(**{_REPEATED.column: marks})
            reruns["one_run_each"] = replace(self, whole=whole)._again([*rules, _REPEATED], results)
        return reruns

    def groups(self, results: Results) -> Groups | None:
        random = self._random(_GROUPS)
        return fit_groups(
            results.dataset,
            results.outcomes["choices"],
            results.conditions.factors["choices"],
            lambda group: self._summarise(group, results.tree, results.reliability, random),
            self.progress,
        )

    def _again(self, exclude: Sequence[Rule], earlier: Results) -> Results:
        rerun = self.run(exclude, earlier)
        # Its copy of the answers would otherwise stay in memory, unused.
        rerun.dataset.choices = rerun.dataset.choices[:0].copy()
        return rerun

    def _random(self, stream: int) -> np.random.Generator:
        return np.random.default_rng(self.seed).spawn(stream + 1)[stream]

    def _summarise(
        self,
        answers: CellAnswers,
        tree: Tree,
        quality: Reliability | None,
        random: np.random.Generator,
    ) -> Summary:
        settings: dict[str, Any] = {"epsilon": self.epsilon, "draws": self.draws}
        trees = quality.trees if quality else None
        return summarise(answers, tree, trees, **settings, random=random, progress=self.progress)

    def _tree(self, ratings: pd.DataFrame) -> tuple[Tree, Reliability | None]:
        if ratings.empty and not self.whole.items:
            raise InputError("There is nothing to analyse: no objects.csv, and no usable ratings.")
        if ratings.empty:
            return design_tree(self.whole.items), None
        rated, random = RatedObjects(ratings, self.whole.items), self._random(_RATERS)
        trees = resampled_trees(rated, self.draws, random, self.progress)
        return rated.tree, assess(trees, random)
