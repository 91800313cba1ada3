"""Compare groups of participants, such as children and adults, on one tree."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from blick_analysis.bootstrap import interval
from blick_analysis.dataset.loading import Dataset
from blick_analysis.dataset.selection import column_of, comparable
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.tables import column_name
from blick_analysis.models.paper import MODELS
from blick_analysis.stats.cells import Answers
from blick_analysis.stats.effects import coincidence_p
from blick_analysis.stats.summary import Summary, stacked, summarise
from blick_analysis.tree.hierarchy import Tree

MOST_GROUPS = 60
BLANK = "(blank)"
_FACTORS = {
    "order": "{}",
    "timing": "{}",
    "blocking": "{} trials",
    "labels": "{} words",
    "sampling": "{} picks",
}


@dataclass(frozen=True)
class Groups:
    """`conditions` describes each group by the factors that it fixes and the others vary."""

    column: str
    summaries: dict[str, Summary]
    conditions: dict[str, str]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each group. `d_difference` is its d less the first group's."""
        first = next(iter(self.summaries.values()))
        rows = []
        for name, group in self.summaries.items():
            difference = group.coincidence["d"] - first.coincidence["d"]
            low, high = interval(group.d_draws - first.d_draws)
            contrast = {
                "d_difference": difference,
                "d_difference_low": low,
                "d_difference_high": high,
                "difference_p": coincidence_p(group.answers.rates(), first.answers.rates()),
            }
            biased = group.model("bayes_basic")
            rows.append(
                {
                    "group": name,
                    "conditions": self.conditions[name],
                    "n": len(group.answers.participants),
                    **group.coincidence,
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


def split(dataset: Dataset, column: str) -> dict[str, list[str]]:
    """The participants with choices, by their value in a column. Numbers come in numeric order."""
    people = dataset.participants
    people = people[people["participant"].isin(dataset.choices["participant"].unique())]
    members: dict[str | float, list[tuple[str, str]]] = {}
    for value, participant in zip(column_of(people, column), people["participant"], strict=True):
        members.setdefault(comparable(value), []).append((value, participant))
    if len(members) > MOST_GROUPS:
        raise InputError(
            f"{column} has {len(members):,} values, and at most {MOST_GROUPS} groups can be "
            "compared. Add a column to participants.csv that puts them into fewer groups."
        )
    order = sorted(members, key=lambda key: (key == "", isinstance(key, str), key))
    return {min(members[key])[0] or BLANK: [name for _, name in members[key]] for key in order}


def compare(
    dataset: Dataset,
    tree: Tree,
    column: str,
    *,
    epsilon: float,
    draws: int,
    random: np.random.Generator,
    progress: bool = False,
) -> Groups:
    """Each group is resampled on its own."""
    choices = dataset.choices
    groups, summaries = split(dataset, column), {}
    for name, members in tqdm(groups.items(), "Groups", leave=False, disable=not progress):
        answers = Answers(choices[choices["participant"].isin(members)], dataset.items)
        summaries[name] = summarise(answers, tree, epsilon=epsilon, draws=draws, random=random)
    people = dataset.participants.set_index("participant").drop(
        columns=column_name(column), errors="ignore"
    )
    return Groups(column, summaries, _conditions(people, groups))


def _conditions(people: pd.DataFrame, groups: dict[str, list[str]]) -> dict[str, str]:
    described: dict[str, list[str]] = {name: [] for name in groups}
    for factor in people.columns.intersection(list(_FACTORS)):
        levels = {name: set(people.loc[members, factor]) for name, members in groups.items()}
        if all(len(one) == 1 for one in levels.values()) and len(set().union(*levels.values())) > 1:
            for name, (level,) in levels.items():
                described[name].append(_FACTORS[factor].format(level))
    return {name: ", ".join(levels) for name, levels in described.items()}
