"""Where each theory misses: how often it expects each sort of object to be chosen, beside how often
people chose it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from blick_analysis.arrays import Booleans, Floats
from blick_analysis.formats.taxonomy import MATCHES
from blick_analysis.models.fitting import Fit
from blick_analysis.models.folds import Folds
from blick_analysis.models.matches import Matches
from blick_analysis.models.responses import Responses, groups

SORTS = (MATCHES[0], "alternative", *MATCHES[1:])
"""An object's match with the examples, unless it goes more closely with an alternative."""
LEAST_MISS = 0.05


def miss_table(responses: Responses, folds: Folds, fits: Sequence[Fit]) -> pd.DataFrame:
    """A row for each theory, kind of trial and sort of object.

    A miss is `clear` if it is `LEAST_MISS` or more, and lies outside the observed rate's 95%
    interval, with Bonferroni's correction for the number of cells.
    """
    matches = Matches(responses)
    sort = np.where(matches.with_alternative, 1, matches.level + (matches.level > 0))
    of_sort = [(sort == code) & responses.offered for code in range(len(SORTS))]

    def by_sort(values: Floats | Booleans) -> Floats:
        return np.column_stack([values.sum(axis=1, where=some, dtype=float) for some in of_sort])

    asked, chosen = by_sort(responses.offered), by_sort(responses.chosen)
    expected = {fit.model.name: by_sort(fit.expected(responses)) for fit in fits}
    rows = []
    for kind, trials in zip(matches.kinds, groups(matches.kind[responses.pattern]), strict=True):
        patterns, who = responses.pattern[trials], responses.participant[trials]
        for code in np.flatnonzero(asked[patterns].any(axis=0)):
            above, below = (
                np.bincount(who, n[patterns, code], len(folds.fold)) for n in (chosen, asked)
            )
            cell = (
                kind,
                SORTS[code],
                len(np.unique(folds.person[below > 0])),
                *folds.ratio(above, below),
            )
            rows += [
                (name, *cell, n[patterns, code].sum() / below.sum()) for name, n in expected.items()
            ]
    columns = ["model", "trials", "objects", "people", "observed", "standard_error", "expected"]
    table = pd.DataFrame(rows, columns=columns)
    table["miss"] = table["expected"] - table["observed"]
    # People who all answer alike have no spread, which is no proof that the next would agree.
    least = np.sqrt(table["expected"] * (1 - table["expected"]) / table["people"]) / 2
    errors = stdtrit(table["people"] - 1, 1 - 0.025 * len(fits) / len(table))
    table["clear"] = table["miss"].abs() > (
        errors * np.maximum(table["standard_error"], least)
    ).clip(LEAST_MISS)
    return table
