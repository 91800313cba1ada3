"""`table`, the yardstick with no theory: it only counts how people answer each kind of trial.

An answer is one of a few options: the objects that match the examples up to some level, with or
without those that go with an alternative, or else a lapse. The table has each option's rate on
each kind of trial, and is topped up with counts of the person's own earlier answers.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from blick_analysis.arrays import Booleans, Floats, Integers
from blick_analysis.formats.taxonomy import MATCHES
from blick_analysis.models.answering import Answering
from blick_analysis.models.lapses import LAPSES, log_rough_fit
from blick_analysis.models.matches import Matches
from blick_analysis.models.responses import Responses, groups

LABEL = "Table of rates (no theory)"
_ROUNDS = 20


@dataclass(frozen=True, eq=False)
class RateTable:
    """`rates` has each option's share by kind of trial, and under "" for a kind not yet seen.

    `weights` say what an earlier answer counts for, where the whole table counts 1: one on the
    same kind of trial, a reasoned one on any kind, and a lapse on any kind. Those that no trial
    had such an answer for are not `fitted`, and are NaN in `parameters`.
    """

    rates: dict[str, Floats]
    slips: Answering
    weights: Floats
    fitted: Booleans
    log_probabilities: Floats

    @property
    def parameters(self) -> dict[str, float]:
        names = ("same_kind", "any_kind", "lapses")
        return dict(zip(names, np.where(self.fitted, self.weights, np.nan).tolist(), strict=True))

    def score(self, responses: Responses) -> Floats:
        options = _Options(responses)
        rates = np.array([self.rates.get(kind, self.rates[""]) for kind in options.matches.kinds])
        return options.logs(*options.parts(rates, self.slips), self.weights)


def fit_table(responses: Responses, samples: Sequence[Booleans]) -> list[RateTable]:
    options = _Options(responses)
    return [options.fit(who[responses.participant]) for who in samples]


class _Options:
    def __init__(self, responses: Responses) -> None:
        self.responses, self.matches = responses, (matches := Matches(responses))
        sets = [matches.level < level for level in range(len(MATCHES) + 1)]
        if matches.with_alternative.any():
            sets += [one & ~matches.with_alternative for one in sets[1:]] + [
                matches.with_alternative
            ]
        else:  # The same options in any data set, so that a table can score another.
            sets += [*sets[1:], sets[0]]
        chosen, offered = responses.chosen, responses.offered
        self._hits, self._meant = (
            np.column_stack([(one & some).sum(axis=1) for one in sets])
            for some in (chosen, offered)
        )
        self._sizes = chosen.sum(axis=1, keepdims=True), offered.sum(axis=1, keepdims=True)
        self._reasoned = len(sets)
        self._earlier = self._earlier_answers()

    def fit(self, trials: Booleans) -> RateTable:
        """By expectation maximisation: credit the options with each answer, and count again."""
        kind, (picked, offered), hits, meant = (
            self.matches.kind,
            self._sizes,
            self._hits,
            self._meant,
        )
        counts = np.bincount(self.responses.pattern[trials], minlength=len(kind))
        by_kind = csr_array((counts * 1.0, (kind, np.arange(len(kind)))))
        rates, slips = np.ones((by_kind.shape[0], self._reasoned + len(LAPSES))), Answering()
        for _ in range(_ROUNDS):
            credit = _normalised(rates[kind] * self._fits(slips)[0])
            totals = by_kind @ credit
            overall = _normalised(totals.sum(axis=0) + 0.5)
            rates = _normalised(totals + 2 * overall)
            on_sets = counts[:, None] * credit[:, : self._reasoned]
            miss, false_alarm = (
                (np.vdot(on_sets, events) + 0.5) / (np.vdot(on_sets, chances) + 10)
                for events, chances in ((meant - hits, meant), (picked - hits, offered - meant))
            )
            slips = Answering(float(miss), float(false_alarm))

        fits, sizes = self.parts(rates, slips)
        some_fits, some_sizes, weights = fits[trials], sizes[trials], np.full(sizes.shape[1], 0.3)
        for _ in range(_ROUNDS):
            weights[0] = 1
            gains = (1 / (some_fits @ weights)) @ some_fits
            weights *= (gains + 0.1 / weights) / ((1 / (some_sizes @ weights)) @ some_sizes + 1)
            weights /= weights[0]
        named = dict(zip(self.matches.kinds, rates, strict=True)) | {"": overall}
        logs = self.logs(fits, sizes, weights[1:])
        return RateTable(named, slips, weights[1:], some_sizes[:, 1:].sum(axis=0) > 0, logs)

    def parts(self, rates: Floats, slips: Answering) -> tuple[Floats, Floats]:
        """For the table and each count of earlier answers: its fit to each trial, and its sum."""
        pattern, (fits, self._unit) = self.responses.pattern, self._fits(slips)
        same, every = self._earlier
        cut = self._reasoned
        table, fits = (rates[self.matches.kind] * fits).sum(axis=1)[pattern], fits[pattern]
        counted = ((same, fits), (every[:, :cut], fits[:, :cut]), (every[:, cut:], fits[:, cut:]))
        return (
            np.column_stack([table, *(np.einsum("to,to->t", *pair) for pair in counted)]),
            np.column_stack([np.ones(len(table)), *(one.sum(axis=1) for one, _ in counted)]),
        )

    def logs(self, fits: Floats, sizes: Floats, weights: Floats) -> Floats:
        weights = np.append(1, weights)
        return np.asarray(
            np.log(fits @ weights / (sizes @ weights)) + self._unit[self.responses.pattern]
        )

    def _fits(self, slips: Answering) -> tuple[Floats, Floats]:
        """Each pattern's probability under each option, in units of the largest, and its log."""
        return self._scaled(slips.log_slips(self._hits, self._meant, *self._sizes))

    def _scaled(self, reasoned: Floats) -> tuple[Floats, Floats]:
        logs = np.hstack([reasoned, self.responses.log_lapses])
        unit = logs.max(axis=1)
        return np.exp(logs - unit[:, None]), unit

    def _earlier_answers(self) -> tuple[Floats, Floats]:
        """Before each trial, the person's counts of each option on its kind and on any kind."""
        responses = self.responses
        usual = np.append(np.ones(self._reasoned), np.full(len(LAPSES), 0.2))
        rough = self._scaled(log_rough_fit(self._hits, self._meant, *self._sizes))[0]
        credit = _normalised(usual * rough)
        same_kind = (
            responses.participant * len(self.matches.kinds) + self.matches.kind[responses.pattern]
        )
        return _before(credit, responses.pattern, same_kind), _before(
            credit, responses.pattern, responses.participant
        )


def _before(credit: Floats, pattern: Integers, group: Integers) -> Floats:
    """For each trial, the summed credit of the earlier trials in its group."""
    sums, order = np.zeros((len(group), credit.shape[1])), np.argsort(group, kind="stable")
    place = np.arange(len(group)) - np.searchsorted(group[order], group[order])
    for now in groups(place)[1:]:
        earlier = order[now - 1]
        sums[order[now]] = sums[earlier] + credit[pattern[earlier]]
    return sums


def _normalised(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
