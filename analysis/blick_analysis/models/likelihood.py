"""The probability of a chosen set under any model's predictions, and its slopes for fitting."""

import numpy as np

from blick_analysis.arrays import Floats
from blick_analysis.models.answering import Answering
from blick_analysis.models.cases import Cases

MOST_SLIPS = 0.5  # Beyond it, a model would gain by predicting the opposite of what people do.


class Likelihood:
    """Each case's probability: a sum over the sets that a threshold can give, and the lapses."""

    def __init__(self, cases: Cases, predictions: Floats, answering: Answering) -> None:
        self._cases, self._answering = cases, answering
        self._steps = steps = cases.steps(predictions)
        self._chances = steps.chances(predictions)
        with np.errstate(divide="ignore"):
            shares = np.log(answering.shares)
        sizes = cases.picked[steps.case], cases.offered[steps.case]
        slips = answering.log_slips(steps.hits, steps.meant, *sizes)
        reasoned = shares[0] + np.log(self._chances) + slips
        lapsed = shares[1:] + cases.responses.log_lapses[cases.pattern]
        self._firsts = np.flatnonzero(np.diff(steps.case, prepend=-1))
        top = np.maximum(np.maximum.reduceat(reasoned, self._firsts), lapsed.max(axis=1))
        reasoned, lapsed = np.exp(reasoned - top[steps.case]), np.exp(lapsed - top[:, None])
        total = self._by_case(reasoned) + lapsed.sum(axis=1)
        self.logs: Floats = top + np.log(total)
        # How far each set and each lapse is to be credited with the answer.
        self._on_steps, self._on_lapses = reasoned / total[steps.case], lapsed / total[:, None]

    def change(self, predictions: Floats) -> Floats:
        """In each case's log probability, if the predictions were slightly different."""
        return self._by_case(
            self._on_steps * (self._steps.chances(predictions) / self._chances - 1)
        )

    def slip_slopes(self) -> list[Floats]:
        """Against the miss and false-alarm rates, each as the logit of rate / `MOST_SLIPS`."""
        steps, cases = self._steps, self._cases
        extras, others = (
            cases.picked[steps.case] - steps.hits,
            cases.offered[steps.case] - steps.meant,
        )
        return [
            self._by_case(self._on_steps * (slips - chances * rate))
            * ((1 - rate / MOST_SLIPS) / (1 - rate))
            for rate, slips, chances in (
                (self._answering.miss, steps.meant - steps.hits, steps.meant),
                (self._answering.false_alarm, extras, others),
            )
        ]

    def lapse_slopes(self) -> Floats:
        """Against each lapse's log odds."""
        return np.asarray(self._on_lapses - self._answering.shares[1:])

    def _by_case(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self._firsts)
