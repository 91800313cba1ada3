"""What `fit` estimated, before any of it is put into words or drawn."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from PIL.Image import Image

from blick_analysis.dataset.loading import Dataset
from blick_analysis.dataset.selection import Selection
from blick_analysis.formats.folder import sha256
from blick_analysis.formats.pictures import thumbnails
from blick_analysis.formats.tables import MISSING
from blick_analysis.individual.results import IndividualResults
from blick_analysis.models.paper import prior
from blick_analysis.scoring import ModelComparison
from blick_analysis.section import ReportSection
from blick_analysis.stats.comparisons import Comparisons
from blick_analysis.stats.groups import Groups
from blick_analysis.stats.summary import Summary
from blick_analysis.stats.trials import AnsweredTrials
from blick_analysis.tree.hierarchy import Category, Tree, stand_ins
from blick_analysis.tree.reliability import Reliability


@dataclass(repr=False, eq=False)
class Analysis:
    """`dataset` is the part that was analysed, and `everyone` the whole of participants.csv.

    Without choices, there is no `summary`. `reruns` repeats the estimates `before_exclusions` by
    rule, `without_flagged` people and with `one_run_each`, where those differ.
    `conditions` compares conditions, and `comparison` models.
    """

    dataset: Dataset
    everyone: pd.DataFrame
    selection: Selection
    excluded_trials: int
    ratings: pd.DataFrame
    tree: Tree
    tree_file: str | None  # what was given in place of the data set's own ratings
    reliability: Reliability | None
    simulated: bool
    options: dict[str, Any]
    hashes: dict[str, str]
    outcomes: dict[str, AnsweredTrials]
    summary: Summary | None
    conditions: Comparisons
    sensitivity: pd.DataFrame = field(default_factory=pd.DataFrame)
    groups: Groups | None = None
    reruns: Mapping[str, "Analysis"] = field(default_factory=dict)
    norming: ReportSection | None = None
    contest: Callable[[], ModelComparison] | None = None

    @cached_property
    def comparison(self) -> ModelComparison | None:
        """It takes longer than all the other estimates, so it waits until it is wanted."""
        return self.contest() if self.contest else None

    @property
    def sections(self) -> list[ReportSection]:
        return [section for section in (self.comparison, self.norming) if section]

    @property
    def generalization(self) -> pd.DataFrame:
        """The 16 cells: `kind`, `match`, `n`, `mean`, `low`, `high`, and each model's value."""
        return self.summary.generalization if self.summary else pd.DataFrame()

    @property
    def models(self) -> pd.DataFrame:
        """Each model's `r2` and `rmse`, and `beta`, with intervals."""
        return self.summary.models if self.summary else pd.DataFrame()

    @property
    def model_comparison(self) -> pd.DataFrame:
        """Each model's cross-validated score."""
        return self.comparison.scores if self.comparison else pd.DataFrame()

    @property
    def individual(self) -> IndividualResults | None:
        return self.comparison.individual if self.comparison else None

    @property
    def comparisons(self) -> pd.DataFrame:
        """A row for each test of a term in a cell, and for each pair among more levels."""
        return self.conditions.tables["comparisons"]

    @property
    def nodes(self) -> pd.DataFrame:
        """The hypotheses, lowest first."""
        tree = self.tree
        nodes = range(len(tree.heights))
        return pd.DataFrame(
            {
                "node": nodes,
                "parent": pd.array([*tree.parents[:-1].tolist(), None], dtype="Int64"),
                "height": tree.heights,
                "prior": prior(tree),
                "support": self.reliability.support if self.reliability else np.nan,
                "size": tree.members.sum(axis=1),
                "members": ["|".join(tree.names(node)) for node in nodes],
            }
        )

    @property
    def categories(self) -> pd.DataFrame:
        """The node that stands for each category, and how well."""
        categories = pd.DataFrame(self.tree.categories, columns=list(Category._fields))
        return categories.join(self.nodes[["height", "prior", "support"]], on="node")

    @property
    def analysed(self) -> pd.DataFrame:
        """The rows of participants.csv for those whose answers were analysed."""
        people = self.selection.kept
        names = {name for trials in self.outcomes.values() for name in trials.participants}
        names.update(self.dataset.typed_answers["participant"].unique())
        return people[people["participant"].isin(names)]

    @property
    def flagged(self) -> pd.DataFrame:
        """The same for those with a quality flag whose choices or ratings were used."""
        people = self.everyone
        if "flags" not in people:
            return people[:0]
        raters = () if self.tree_file else self.ratings["participant"].unique()
        used = people["participant"].isin([*self.analysed["participant"], *raters])
        return people[used & (people["flags"] != "")]

    @property
    def people(self) -> int:
        """Fewer than those analysed, if the column `person` shows that some came back."""
        return len(self.analysed) - len(self.repeated_runs)

    @property
    def repeated_runs(self) -> list[str]:
        """The analysed runs of each `person` but the first, by their start or else their name."""
        runs = self.analysed
        if "person" not in runs:
            return []
        runs = runs.sort_values([c for c in ("started_utc", "participant") if c in runs])
        again = runs["person"].duplicated() & ~runs["person"].isin(MISSING)
        return list(runs["participant"][again])

    @property
    def participants(self) -> dict[str, Any]:
        """Everyone in the data set, by what became of their choices."""
        analysed = len(self.analysed)
        kept, left_out = len(self.selection.kept), self.selection.left_out
        return {
            "total": kept + sum(left_out.values()),
            "analysed": analysed,
            "left_out": {**left_out, "no_choices": kept - analysed},
            "people": self.people,
            "flagged": len(self.flagged),
            "exclusion_rules": {str(rule): n for rule, n in self.selection.by_rule.items()},
            "exclusion_reasons": self.selection.exclusion_reasons,
            **{gone: n for gone in ("withdrawn", "deleted") if (n := self.dataset.study.get(gone))},
        }

    @property
    def unrated(self) -> list[str]:
        """The objects that a tree from ratings has without any rating of their own."""
        rated = self.reliability.objects if self.reliability else self.tree.objects
        return sorted(set(self.tree.objects) - set(rated))

    @property
    def stand_ins(self) -> dict[str, str]:
        """For each unrated object, the rated one that places it, or "" if only the root has it."""
        placed = stand_ins(self.dataset.items, self.reliability.objects if self.reliability else ())
        return {name: placed.get(name, "") for name in self.unrated}

    @cached_property
    def pictures(self) -> tuple[dict[str, Image], list[str]]:
        return thumbnails(self.dataset.folder, self.dataset.items)

    @property
    def data_hash(self) -> str:
        """The SHA-256 of the input files' hashes, listed as `sha256sum` would."""
        listed = "".join(f"{digest}  {name}\n" for name, digest in sorted(self.hashes.items()))
        return sha256(listed.encode("utf-8", "replace"))
