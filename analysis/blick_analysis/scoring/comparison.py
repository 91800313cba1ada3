"""The comparison of models as a section of the report: scores, JSON, tables and figures."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from blick_analysis.individual.results import IndividualResults
from blick_analysis.models.folds import Folds
from blick_analysis.scoring import sentences
from blick_analysis.scoring.entries import Contestant
from blick_analysis.scoring.holdout import Holdout
from blick_analysis.scoring.verdict import Verdict, judge, margin

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class ModelComparison:
    """`individual` is there with `--individual`, and `holdout` with `--holdout`."""

    entries: dict[str, Contestant]
    folds: Folds
    misses: pd.DataFrame
    individual: IndividualResults | None = None
    holdout: Holdout | None = None
    on_design: dict[str, Contestant] = field(default_factory=dict)
    anchor = "models"
    title = "Models"
    template = "report/models.html"

    def __repr__(self) -> str:
        return "\n".join(self.findings)

    @cached_property
    def verdict(self) -> Verdict | None:
        return judge(self.entries, self.folds, self.on_design)

    @property
    def fits_nothing(self) -> bool:
        return bool(self.verdict and self.verdict.fits_nothing)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each model, best first. `difference` is in bits per trial from the best of all,
        and `behind_theory` from the best theory. Both are paired, with their standard errors."""
        ranked = sorted(self.entries.values(), key=lambda entry: -np.nansum(entry.logs))
        theory = next(entry for entry in ranked if entry.role == "theory")
        bases = 0, ranked[0].logs, theory.logs
        rows = [
            (one.name, one.label, one.role, *chain(*(self.folds.bits(one.logs - b) for b in bases)))
            for one in ranked
        ]
        columns = ["model", "label", "role", "bits_per_trial", "standard_error"]
        columns += [
            name + end for name in ("difference", "behind_theory") for end in ("", "_error")
        ]
        return pd.DataFrame(rows, columns=columns)

    def to_json(self) -> dict[str, Any]:
        scores = self.scores.set_index("model")
        found: dict[str, Any] = {
            "model_comparison": {
                name: row | self._fitted(str(name)) for name, row in scores.to_dict("index").items()
            },
            "model_verdict": self.verdict
            and {
                "winner": self.verdict.winner,
                **self.verdict._asdict(),
                "folds": self.folds.count,
            },
        }
        if self.individual:
            figures = scores[["bits_per_trial", "standard_error"]].dropna().to_dict()
            found["individual"] = self.individual.to_json() | {
                str(k): v for k, v in figures.items()
            }
        if self.holdout:
            found["holdout"] = self.holdout.summary
        return found

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        parameters = [
            (name, part, parameter, value)
            for name in self.scores["model"]
            for part, values in self._fitted(name).items()
            for parameter, value in values.items()
        ]
        tables = {
            "model_comparison": self.scores,
            "model_parameters": pd.DataFrame(
                parameters, columns=["model", "part", "parameter", "value"]
            ),
            "model_misses": self.misses,
        }
        if self.individual:
            tables |= self.individual.tables
            people = tables["individual_people"]
            if self.folds.count:
                per_trial = -1 / np.log(2) / people["trials"]
                bits = {f"bits_{name}": one.logs * per_trial for name, one in self.entries.items()}
                tables["individual_people"] = people.assign(fold=self.folds.fold + 1, **bits)
        if self.holdout:
            tables["holdout"] = self.holdout.table
        return tables

    def figures(self) -> dict[str, "Figure"]:
        from blick_analysis.scoring.figure import comparison_figure

        drawn = {
            "model_comparison": comparison_figure(self.scores, margin(self.folds), self.misses)
        }
        return drawn | (self.individual.figures() if self.individual else {})

    @property
    def findings(self) -> list[str]:
        found = sentences.ranking(self.entries, self.folds, self.verdict)
        if self.verdict and not self.verdict.fits_nothing:
            found += sentences.largest_miss(self.entries[self.verdict.best], self.misses)
        found += self.individual.findings if self.individual else []
        return found + (sentences.held_out(self.entries, self.holdout) if self.holdout else [])

    @property
    def cautions(self) -> list[str]:
        return sentences.at_limits(self.entries, self.verdict) + (
            self.individual.cautions if self.individual else []
        )

    @property
    def method(self) -> str:
        return sentences.method(self.entries, self.folds, both_trees=bool(self.on_design))

    def _fitted(self, name: str) -> dict[str, dict[str, float]]:
        entry = self.entries[name]
        values = {"parameters": entry.parameters}
        if entry.fit:
            how = entry.fit.answering
            values["answering"] = {"miss": how.miss, "false_alarm": how.false_alarm, **how.lapses}
        return values
