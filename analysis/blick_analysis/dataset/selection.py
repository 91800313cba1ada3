"""Decide whose answers are analysed, and account for everyone else."""

import operator
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from blick_analysis.arrays import Booleans
from blick_analysis.dataset.frames import convert, number
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.rules import Rule, Rules, parse_rules
from blick_analysis.formats.tables import folded
from blick_analysis.formats.wording import listing

LEFT_OUT = ("preview", "excluded", "unfinished")
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Selection:
    """`left_out` counts people by reason: a status of `LEFT_OUT`, or `not_selected`.

    `by_rule` counts the people whom each exclusion rule removed, after the rules before it. They
    are among the excluded. `barred` are those whose ratings are left out too.
    """

    kept: pd.DataFrame
    left_out: dict[str, int]
    exclusion_reasons: dict[str, int]
    by_rule: dict[Rule, int]
    barred: frozenset[str]
    where: list[Rule]
    exclude: list[Rule]

    @property
    def trial_exclusions(self) -> list[Rule]:
        return [rule for rule in self.exclude if rule.column not in self.kept]

    def answers(self, table: pd.DataFrame) -> pd.DataFrame:
        """The analysed rows of choices.csv, or of a table like it."""
        rows = self._selected(table) & ~self._excluded(table)
        return table if rows.all() else table[rows]

    def excluded_trials(self, table: pd.DataFrame) -> int:
        """The trials that lose answers to rules on the trials' own columns."""
        if not self.trial_exclusions:
            return 0
        lost = table.loc[self._selected(table) & self._excluded(table), ["participant", "trial"]]
        return len(lost.drop_duplicates())

    def ratings(self, table: pd.DataFrame) -> pd.DataFrame:
        """The ratings of everyone but previews and the excluded."""
        return table[~table["participant"].isin(self.barred)] if self.barred else table

    def _selected(self, table: pd.DataFrame) -> Booleans:
        rules = [r for r in self.where if r.column in table and r.column not in self.kept]
        kept = table["participant"].isin(self.kept["participant"]).to_numpy()
        return kept & _all_met(table, rules)

    def _excluded(self, table: pd.DataFrame) -> Booleans:
        met = [_meets(table, rule) for rule in self.trial_exclusions if rule.column in table]
        return np.asarray(np.any([np.zeros(len(table), dtype=bool), *met], axis=0))


def select(
    participants: pd.DataFrame,
    where: Rules = (),
    exclude: Rules = (),
    trial_columns: Collection[str] = (),
) -> Selection:
    """Keep those who meet `where` and no rule of `exclude`, and whose status is not `LEFT_OUT`.

    In `where`, the values that a column must equal are alternatives, and all else must hold. A
    rule on `status` there takes the place of the rule on statuses. Rules on `trial_columns` are
    left to `Selection.answers`.
    """
    where, exclude = parse_rules(where), parse_rules(exclude)
    for rule in (*where, *exclude):
        refuse_unknown(rule.column, participants.columns, trial_columns, f" for the rule {rule}")
    wanted = [rule for rule in where if rule.column in participants]
    matches = _all_met(participants, wanted)
    if wanted and not matches.any():
        raise InputError(f"There is no participant for whom {in_words(wanted)}.")

    status = statuses(participants).to_numpy()
    dropped = matches & np.isin(status, () if "status" in conditions(where) else LEFT_OUT)
    left_out = {reason: int((status[dropped] == reason).sum()) for reason in LEFT_OUT}
    left_out["not_selected"] = int((~matches).sum())
    by_hand = participants[dropped & (status == "excluded")]
    given = by_hand.get("exclusion_reason", [""] * len(by_hand))
    reasons = dict(sorted(Counter(reason or "no reason given" for reason in given).items()))

    kept, barred, by_rule = matches & ~dropped, np.isin(status, ("preview", "excluded")), {}
    for rule in (rule for rule in exclude if rule.column in participants):
        met = _meets(participants, rule)
        by_rule[rule] = int((kept & met).sum())
        kept, barred = kept & ~met, barred | met
    left_out["excluded"] += sum(by_rule.values())
    reasons |= {rule.in_words: count for rule, count in by_rule.items() if count}
    names = frozenset(participants["participant"][barred])
    return Selection(participants[kept], left_out, reasons, by_rule, names, where, exclude)


def exclusion_rules(study: Mapping[str, Any]) -> list[Rule]:
    """The rules in study.json, which the study fixed before its data came in."""
    rules = study.get("exclude") or []
    if not isinstance(rules, list) or not all(isinstance(rule, str) for rule in rules):
        raise InputError('study.json: exclude must be a list of rules, such as ["age<18"].')
    return parse_rules(rules)


def conditions(where: Rules) -> dict[str, list[str]]:
    """What each column must be: a value, or the likes of `>=18`."""
    wanted: dict[str, list[str]] = {}
    for column, sign, value in parse_rules(where):
        wanted.setdefault(column, []).append(value if sign == "=" else sign + value)
    return wanted


def in_words(where: Iterable[Rule]) -> str:
    return listing(
        " or ".join([first.in_words, *(rule.value for rule in others)])
        for first, *others in _alternatives(where)
    )


def statuses(participants: pd.DataFrame) -> "pd.Series[Any]":
    if "status" not in participants:
        return pd.Series("", index=participants.index)
    return participants["status"].astype(str).str.lower()


def refuse_unknown(
    column: str, of_people: Collection[str], of_trials: Collection[str], purpose: str = ""
) -> None:
    if column not in of_people and column not in of_trials:
        trials = ", ".join(name for name in of_trials if name not in of_people)
        raise InputError(
            f"There is no column {column!r}{purpose}. participants.csv has: {', '.join(of_people)}."
            + (f" The trials have: {trials}." if trials else "")
        )


def comparable(cell: str) -> str | float:
    """`1`, `01` and `1.0` are one value, and so are `Adult` and `adult`."""
    # Longer numbers, and the likes of `12e3`, are identifiers.
    value = number(cell)
    return value if abs(value) < 1e15 and not re.search(r"[eE]\d", cell) else folded(cell)


def _alternatives(where: Iterable[Rule]) -> list[list[Rule]]:
    groups: dict[str | Rule, list[Rule]] = {}
    for rule in where:
        groups.setdefault(rule.column if rule.operator == "=" else rule, []).append(rule)
    return list(groups.values())


def _all_met(table: pd.DataFrame, where: Iterable[Rule]) -> Booleans:
    matches = np.ones(len(table), dtype=bool)
    for rules in _alternatives(where):
        met = [_meets(table, rule) for rule in rules]
        for rule, rows in zip(rules, met, strict=True):
            if rule.operator == "=" and not rows.any() and "trial" not in table:
                values = ", ".join(sorted(set(table[rule.column]))[:20])
                raise InputError(f"No participant has {rule}. The values are: {values}.")
        matches &= np.any(met, axis=0)
    return matches


def _meets(table: pd.DataFrame, rule: Rule) -> Booleans:
    """An empty cell is neither under nor over any number. `a|b` equals both `a` and `b`."""
    cells = table[rule.column]
    if rule.is_numeric:
        values = convert(cells, number, float)
        if np.isinf(values).any():
            text = cells.iloc[int(np.isinf(values).argmax())]
            raise InputError(f"The rule {rule} needs numbers, but {rule.column} has {text!r}.")
        return np.asarray(_ORDERINGS[rule.operator](values, rule.limit))
    wanted = comparable(rule.value)
    equal = convert(cells, lambda cell: wanted in map(comparable, [cell, *cell.split("|")]), bool)
    return equal if rule.operator == "=" else ~equal
