"""Does the fitted model show the order effect? New people are put through the same trials.

The suspicious coincidence (more basic-level choices after one example than after three subordinate
ones) is large when one example comes first, and vanishes when three do (Lewis & Frank, 2018).
"""

import numpy as np
import pandas as pd

from blick_analysis.arrays import Floats, Integers, ratio
from blick_analysis.formats.taxonomy import MATCHES, example_kind
from blick_analysis.individual.estimation import Estimator
from blick_analysis.individual.learner import People
from blick_analysis.individual.memory import History
from blick_analysis.individual.parameters import Population
from blick_analysis.models.answering import Display
from blick_analysis.models.matches import Matches
from blick_analysis.models.responses import Responses, distinct_rows, groups
from blick_analysis.stats.cells import CELLS, means
from blick_analysis.stats.effects import COINCIDENCE_CELLS, coincidence_d

ORDERS = ("one-first", "three-first")
VARIANTS = {"no_contrast": ("contrast",), "no_learning": ("contrast", "learning_rate")}
SOURCES = {
    "observed": "People",
    "individual": "Model",
    "no_contrast": "Model without contrast",
    "no_learning": "Model without contrast or a learned prior",
}
_SIMULATED_PEOPLE = 4000
_STUDIES = 400


def order_effect(
    history: History, estimator: Estimator, random: np.random.Generator
) -> pd.DataFrame | None:
    """Each source's basic-level rates and d in each order, and the difference between the orders.

    For a model, `low` and `high` hold 95% of the values of d in studies of this size. There is no
    result unless people's d is defined in both orders.
    """
    responses, tally = history.responses, _Tally(history.responses)
    first = responses.shown[responses.pattern[responses.starts]]
    one_first = np.array([len(set(one.examples)) == 1 for one in responses.evidence])[first]
    rates = {"observed": tally.rates(tally.observed[responses.pattern, None])}
    if not np.isfinite(
        coincidence_d(rates["observed"], np.array([one_first, ~one_first]) * 1.0)
    ).all():
        return None
    copies = -(-_SIMULATED_PEOPLE // len(one_first))
    for name, without in {"individual": (), **VARIANTS}.items():
        rates[name] = tally.rates(_simulate(history, tally, estimator.fit(without), copies, random))
    rows = []
    for source, values in rates.items():
        in_first = np.repeat(one_first, len(values) // len(one_first))
        found = []
        for real, members in ((one_first, in_first), (~one_first, ~in_first)):
            in_order, everyone = values[members], np.ones((1, members.sum()))
            studies = random.multinomial(real.sum(), everyone[0] / len(in_order), _STUDIES)
            d = coincidence_d(in_order, np.vstack([everyone, studies]))
            found.append(np.concatenate([means(in_order, everyone)[0, COINCIDENCE_CELLS], d]))
        for order, row in zip((*ORDERS, "difference"), (*found, found[0] - found[1]), strict=True):
            draws = row[3:][np.isfinite(row[3:])]
            ranged = source != "observed" and len(draws)
            limits = np.quantile(draws, [0.025, 0.975]) if ranged else [np.nan] * 2
            rows.append((source, order, *row[:3], *limits))
    columns = ["source", "order", "one", "three_subordinate", "d", "low", "high"]
    return pd.DataFrame(rows, columns=columns)


class _Tally:
    """Counts choices of basic-level matches, on the two kinds of trial that define d."""

    def __init__(self, responses: Responses) -> None:
        self._responses = responses
        self.basic = responses.offered & (Matches(responses).level == MATCHES.index("basic"))
        self.observed = (self.basic & responses.chosen).sum(axis=1)
        kinds = [
            ""
            if one.alternatives or len(set(one.examples)) < len(one.examples)
            else example_kind([responses.items[name] for name in one.examples])
            for one in responses.evidence
        ]
        self._kind = np.array(kinds)[responses.shown[responses.pattern]]

    def rates(self, chosen: Integers) -> Floats:
        """From counts by trial and copy, a row of cells for each copy of each participant."""
        totals, asked = self._responses.totals, self.basic.sum(axis=1)[self._responses.pattern]
        rates = np.full((len(self._responses.starts) * chosen.shape[1], len(CELLS)), np.nan)
        for cell in COINCIDENCE_CELLS:
            counted = (self._kind == CELLS[cell][0])[:, None] * 1.0
            rates[:, cell] = ratio(
                totals(counted * chosen), totals(counted * asked[:, None])
            ).ravel()
        return rates


def _simulate(
    history: History,
    tally: _Tally,
    population: Population,
    copies: int,
    random: np.random.Generator,
) -> Integers:
    """Trials × copies: the basic-level choices of new people in the place of each participant."""
    responses = history.responses
    people = People(history.hypotheses, population, len(responses.starts) * copies, random)
    first, display = distinct_rows(
        np.column_stack([responses.shown, responses.objects, responses.offered])
    )
    counts = np.zeros((len(responses.pattern), copies), dtype=np.intp)
    for now in groups(responses.position * len(first) + display[responses.pattern]):
        pattern = responses.pattern[now[0]]
        offered = responses.offered[pattern]
        names = tuple(responses.tree.objects[at] for at in responses.objects[pattern, offered])
        who = (responses.participant[now, None] * copies + np.arange(copies)).ravel()
        chosen = people.answer(who, Display(responses.evidence[responses.shown[pattern]], names))
        counts[now] = chosen[:, tally.basic[pattern, offered]].sum(axis=1).reshape(-1, copies)
    return counts
