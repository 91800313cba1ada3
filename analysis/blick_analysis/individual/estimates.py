"""A fitted population, and what it says of each participant, as tables."""

import numpy as np
import pandas as pd

from blick_analysis.individual.cohort import Cohort
from blick_analysis.individual.parameters import MOVES, PARAMETERS, ROW, TRAITS, Population

_Z_95, _Z_80 = 1.96, 1.2816
_POINTS = 1024


def parameter_table(population: Population) -> pd.DataFrame:
    """Typical values, with the 10th and 90th percentiles of people where they differ."""
    spreads = np.sqrt(MOVES @ np.diag(population.covariance))
    rows = []
    for (name, one), spread in zip(PARAMETERS.items(), spreads, strict=True):
        typical = population.typical[name]
        reach = _Z_80 * (spread or np.nan) * np.array([-1, 1])
        rows.append((name, one.meaning, typical, *one.natural(one.free(typical) + reach)))
    return pd.DataFrame(rows, columns=["parameter", "meaning", "typical", "p10", "p90"])


def people_table(cohort: Cohort, population: Population) -> pd.DataFrame:
    """Each trait's posterior mean ± 1.96 SD on the scale of fitting, turned into natural units."""
    _, people, weights = cohort.predict(population, count=_POINTS)
    table = pd.DataFrame({"participant": cohort.participants, "trials": cohort.trial_counts})
    for name in TRAITS:
        values = people[ROW[name]]
        mean = weights @ values
        sd = np.sqrt(np.maximum(weights @ values**2 - mean**2, 0))
        for suffix, z in (("", 0), ("_low", -_Z_95), ("_high", _Z_95)):
            table[name + suffix] = PARAMETERS[name].natural(mean + z * sd)
    return table


def reliabilities(people: pd.DataFrame) -> dict[str, float]:
    """The share of the variance in each trait that the participants' own answers account for."""
    shares = {}
    for name in TRAITS:
        mean, high = (people[name + end].map(PARAMETERS[name].free) for end in ("", "_high"))
        known, unknown = np.var(mean), np.mean(((high - mean) / _Z_95) ** 2)
        shares[name] = float(known / (known + unknown)) if unknown > 0 else np.nan
    return shares


def typicality_table(cohort: Cohort, population: Population) -> pd.DataFrame:
    """A typical person's chance of choosing each object with each hypothesis in mind."""
    space, tree, typical = cohort.space, cohort.space.tree, population.typical
    node, column = at = np.divmod(cohort.pair_codes, len(tree.objects))
    effect = np.zeros(len(node)) if population.typicality is None else population.typicality[at]
    rate = PARAMETERS["care"]
    outside = rate.free(typical["false_alarm"]) + typical["closeness"] * space.closeness[at]
    log_odds = np.where(tree.members[at], rate.free(typical["care"]), outside) + effect
    names = {category.node: category.name for category in tree.categories if category.overlap == 1}
    return pd.DataFrame(
        {
            "node": node,
            "category": [names.get(one, "") for one in node],
            "salience": 1.0 if population.salience is None else np.exp(population.salience[node]),
            "object": np.array(tree.objects, dtype=object)[column],
            "member": tree.members[at],
            "typicality": effect,
            "chance": rate.natural(log_odds),
        }
    )
