"""Compare groups of participants, such as children and adults, on one tree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from blick_analysis.bootstrap import interval
from blick_analysis.dataset.loading import Dataset
from blick_analysis.models.paper import MODELS
from blick_analysis.stats.cells import CellAnswers
from blick_analysis.stats.effects import coincidence_test
from blick_analysis.stats.factors import BLANK, MOST_LEVELS, USUAL_FACTORS, Factor
from blick_analysis.stats.summary import Summary, stacked
from blick_analysis.stats.trials import AnsweredTrials

_EFFECT = ("d", "d_low", "d_high", "p", "mean_one", "mean_three", "n_one", "n_three")


@dataclass(frozen=True)
class Groups:
    """`conditions` describes each group by the factors that it fixes and the others vary."""

    column: str
    summaries: dict[str, Summary]
    conditions: dict[str, str]

    @property
    def has_effect(self) -> bool:
        """Whether d is defined in any group."""
        return bool(self.table["d"].notna().any())

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each group. `d_difference` is its d less the first group's."""
        first = next(iter(self.summaries.values()))
        rows = []
        for name, group in self.summaries.items():
            difference = group.coincidence["d"] - first.coincidence["d"]
            low, high = interval(group.d_draws - first.d_draws)
            test = coincidence_test(group.answers.rates(), first.answers.rates())
            contrast = {
                "d_difference": difference,
                "d_difference_low": low,
                "d_difference_high": high,
                "difference_p": float(test.p),
            }
            biased = group.model("bayes_basic")
            rows.append(
                {
                    "group": name,
                    "conditions": self.conditions[name],
                    "n": len(group.answers.participants),
                    **{key: group.coincidence[key] for key in _EFFECT},
                    **(dict.fromkeys(contrast, np.nan) if group is first else contrast),
                    **{key: biased[key] for key in ("beta", "beta_low", "beta_high")},
                    **{f"r2_{model}": group.model(model)["r2"] for model in MODELS},
                }
            )
        return pd.DataFrame(rows)

    @property
    def generalization(self) -> pd.DataFrame:
        return stacked({name: s.generalization for name, s in self.summaries.items()}, "group")

    def to_json(self) -> dict[str, Any]:
        return {
            "column": self.column,
            "groups": {
                row["group"]: {
                    "n": row["n"],
                    **self.summaries[row["group"]].to_json(),
                    "d_difference": row["d_difference"],
                    "d_difference_interval": [row["d_difference_low"], row["d_difference_high"]],
                    "difference_p": row["difference_p"],
                }
                for row in self.table.to_dict("records")
            },
        }


def fit_groups(
    dataset: Dataset,
    trials: AnsweredTrials,
    factors: Sequence[Factor],
    summarise: Callable[[CellAnswers], Summary],
    progress: bool = False,
) -> Groups | None:
    """The groups that the asked factors make between participants, each resampled on its own."""
    between = [f for f in factors if f.origin == "asked" and not f.within and f.values is None]
    groups = _members(trials, between)
    if not between or len(groups) > MOST_LEVELS:
        return None
    choices, summaries = dataset.choices, {}
    for name, members in tqdm(groups.items(), "Groups", leave=False, disable=not progress):
        answered = choices[choices["participant"].isin(members)]
        summaries[name] = summarise(CellAnswers(answered, dataset.items))
    columns = [factor.name for factor in between]
    people = dataset.participants.set_index("participant").drop(columns=columns, errors="ignore")
    return Groups(":".join(columns), summaries, _conditions(people, groups))


def _members(trials: AnsweredTrials, factors: Sequence[Factor]) -> dict[str, list[str]]:
    levels = np.full((len(trials.participants), len(factors)), -1)
    for by_person, factor in zip(levels.T, factors, strict=True):
        np.maximum.at(by_person, trials.person, factor.codes)
        by_person %= len(factor.levels) + 1  # Those without a level come last.
    groups: dict[str, list[str]] = {}
    for codes, participant in sorted(zip(levels.tolist(), trials.participants, strict=True)):
        names = ([*f.levels, BLANK][code] for f, code in zip(factors, codes, strict=True))
        groups.setdefault(":".join(names), []).append(participant)
    return groups


def _conditions(people: pd.DataFrame, groups: dict[str, list[str]]) -> dict[str, str]:
    described: dict[str, list[str]] = {name: [] for name in groups}
    for factor in people.columns.intersection(list(USUAL_FACTORS)):
        levels = {name: set(people.loc[members, factor]) for name, members in groups.items()}
        if all(len(one) == 1 for one in levels.values()) and len(set().union(*levels.values())) > 1:
            for name, (level,) in levels.items():
                described[name].append(USUAL_FACTORS[factor].format(level))
    return {name: ", ".join(levels) for name, levels in described.items()}
