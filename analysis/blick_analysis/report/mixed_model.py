"""A mixed-effects logistic regression for this design: its data, and the terms of its R script."""

import re
from functools import cached_property

import numpy as np
import pandas as pd

from blick_analysis.analysis import Analysis
from blick_analysis.formats.taxonomy import MATCHES
from blick_analysis.stats.factors import Factor
from blick_analysis.stats.terms import MAIN_CELLS
from blick_analysis.stats.trials import ALL_KINDS

SCRIPT = "mixed_model.R"
_FEWEST_ITEMS = 3
_OWN_COLUMNS = ("participant", "trial", "item", "kind", "match", "chosen", "offered", "simulated")
_R_WORDS = ("if", "else", "repeat", "while", "function", "for", "in", "next", "break")


class MixedModel:
    """The answers of the main cells, or of all if there are none, counted by trial.

    Users' column names become plain R names, and their levels stay in the data file, so that
    nothing of theirs can be run as code.
    """

    def __init__(self, analysis: Analysis) -> None:
        self._trials = trials = analysis.outcomes["choices"]
        main = np.zeros((len(ALL_KINDS), len(MATCHES)), dtype=bool)
        for kind, match in MAIN_CELLS[:2]:
            main[ALL_KINDS.index(kind), MATCHES.index(match)] = True
        used = main[trials.kinds] & (trials.asked > 0)
        self.is_main = bool(used.any())
        self._rows, self._matches = np.nonzero(used if self.is_main else trials.asked)
        terms = [term for term in analysis.conditions.terms if term.outcome == "choices"]
        # What nobody asked for, and is often blank, would cost the model those trials.
        self._terms = [
            term
            for term in terms
            if all(self._varies(factor) for factor in term.factors)
            and (term.origin == "asked" or all(self._is_complete(f) for f in term.factors))
        ]
        self._names: dict[Factor, str] = {}
        for factor in dict.fromkeys(f for term in self._terms for f in term.factors):
            plain = re.fullmatch(r"[a-z][a-z0-9_]{0,40}", factor.name)
            taken = factor.name in (*_OWN_COLUMNS, *_R_WORDS)
            self._names[factor] = factor.name if plain and not taken else f"X{len(self._names) + 1}"

    @cached_property
    def data(self) -> pd.DataFrame:
        trials, rows = self._trials, self._rows
        items = np.array([one.examples[0] for one in trials.example_sets], dtype=object)
        domains = np.array([one.domain for one in trials.example_sets], dtype=object)
        by_domain = len(set(domains)) >= _FEWEST_ITEMS and "" not in domains
        table = {
            "participant": np.array(trials.participants, dtype=object)[trials.person[rows]],
            "trial": trials.conditions["trial"].to_numpy()[rows],
            "item": (domains if by_domain else items)[trials.shown[rows]],
            "kind": np.array(ALL_KINDS)[trials.kinds[rows]],
            "match": np.array(MATCHES)[self._matches],
            "chosen": trials.chosen[rows, self._matches].astype(int),
            "offered": trials.asked[rows, self._matches].astype(int),
        }
        for factor, name in self._names.items():
            levels = np.array([*factor.levels, ""], dtype=object)[factor.codes]
            table[name] = (levels if factor.values is None else factor.values)[rows]
        return pd.DataFrame(table)

    @property
    def factors(self) -> list[str]:
        return [*self._cells, *(n for f, n in self._names.items() if f.values is None)]

    @property
    def covariates(self) -> list[str]:
        return [name for factor, name in self._names.items() if factor.values is not None]

    @property
    def renamed(self) -> dict[str, str]:
        return {name: ascii(f.name) for f, name in self._names.items() if name != f.name}

    @property
    def one_row_each(self) -> bool:
        return bool(self.data["participant"].is_unique)

    @property
    def fixed(self) -> str:
        terms = " + ".join(":".join(self._names[f] for f in term.factors) for term in self._terms)
        crossed = " * ".join([*self._cells, f"({terms})"] if terms and self._cells else self._cells)
        return f"cbind(chosen, offered - chosen) ~ {crossed or terms or 1}"

    @property
    def formula(self) -> str:
        """A factor's slopes share one variance, which can be fitted if nobody has every level."""
        within = [name for name in self._cells if self._within(name)]
        within += [name for factor, name in self._names.items() if factor.within]
        random = ["(1 | participant)"] + [
            f"(0 + {name} | participant)"
            if name in self.covariates
            else f"(1 | participant:{name})"
            for name in within
        ]
        if self.data["item"].nunique() >= _FEWEST_ITEMS and not self.one_row_each:
            random.append("(1 | item)")
        return " + ".join([self.fixed, *random])

    @property
    def _cells(self) -> list[str]:
        return [column for column in ("kind", "match") if self.data[column].nunique() > 1]

    def _within(self, column: str) -> bool:
        return (
            len(self.data[["participant", column]].drop_duplicates())
            > self.data["participant"].nunique()
        )

    def _varies(self, factor: Factor) -> bool:
        return len(set(np.unique(factor.codes[self._rows])) - {-1}) > 1

    def _is_complete(self, factor: Factor) -> bool:
        return bool((factor.codes[self._rows] >= 0).all())
