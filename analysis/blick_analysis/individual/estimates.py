"""A fitted population, and what it says of each participant, as tables."""

from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from blick_analysis.individual.cohort import Cohort
from blick_analysis.individual.memory import History
from blick_analysis.individual.parameters import (
    LAPSE_ROWS,
    MOVES,
    PARAMETERS,
    ROW,
    TRAITS,
    Population,
    effects,
)

_Z_80 = 1.2816
_POINTS = 512


class Personal(NamedTuple):
    """`reliability` is the share of each trait's variance that the answers account for, if the
    fitted population is right."""

    table: pd.DataFrame
    reliability: dict[str, float]


def parameter_table(history: History, population: Population) -> pd.DataFrame:
    """Typical values, with the 10th and 90th percentiles of people where they differ.

    A parameter that bears on none of the trials is left out.
    """
    used = effects(care=1, false_alarm=1, closeness=1) != 0
    used[[ROW["habit"], ROW["focus"]]] = history.responses.trial_counts.max() > 1
    for meanings in history.meanings:
        used |= meanings.weight_effects(bool(history.memory.varied.any())).any(axis=0)
        used[LAPSE_ROWS] |= meanings.open_lapses
    used[[ROW["learning_rate"], ROW["narrow_learning"]]] &= used[ROW["habit"]]
    used[ROW["size_principle"]] &= history.shows_size_principle
    used[ROW["strictness"]] = used[ROW["strict"]]
    spreads = np.sqrt(MOVES @ np.diag(population.covariance))
    rows = []
    for (name, one), spread in zip(PARAMETERS.items(), spreads, strict=True):
        typical = population.typical[name]
        reach = _Z_80 * (spread or np.nan) * np.array([-1, 1])
        rows.append((name, one.meaning, typical, *one.natural(one.free(typical) + reach)))
    return pd.DataFrame(
        compress(rows, used), columns=["parameter", "meaning", "typical", "p10", "p90"]
    )


def people_table(cohort: Cohort, population: Population) -> Personal:
    """Each trait's posterior mean on the scale of fitting, turned into natural units.

    There are no intervals. They would take the population as known, and so be too narrow.
    """
    _, people, weights = cohort.predict(population, count=_POINTS)
    responses, reliability = cohort.history.responses, {}
    table = pd.DataFrame({"participant": responses.participants, "person": responses.persons})
    table["trials"] = responses.trial_counts
    for name in TRAITS:
        values = people[ROW[name]]
        mean = weights @ values
        table[name] = PARAMETERS[name].natural(mean)
        known, unknown = np.var(mean), np.mean(weights @ values**2 - mean**2)
        reliability[name] = float(known / (known + unknown)) if unknown > 1e-12 else np.nan
    return Personal(table, reliability)


def typicality_table(cohort: Cohort, population: Population) -> pd.DataFrame:
    """A typical person's chance of choosing each object with each node in mind."""
    hypotheses, tree = cohort.history.hypotheses, cohort.history.hypotheses.tree
    node, column = at = np.divmod(cohort.typicality_places, len(tree.objects))
    effect = np.zeros(len(node)) if population.typicality is None else population.typicality[at]
    amounts = hypotheses.choice_effects(node, column, tree.members[at], node < 0)
    names = {category.node: category.name for category in tree.categories if category.overlap == 1}
    return pd.DataFrame(
        {
            "node": node,
            "category": [names.get(one, "") for one in node],
            "salience": 1.0 if population.salience is None else np.exp(population.salience[node]),
            "object": np.array(tree.objects, dtype=object)[column],
            "member": tree.members[at],
            "typicality": effect,
            "chance": expit(amounts @ population.people(np.zeros((len(TRAITS), 1)))[:, 0] + effect),
        }
    )
