"""The probability of every trial under the model of learner.py, and its gradient.

The last axis of every array runs over points: possible people, at which the integral over a
participant's unknown traits is evaluated. Work is shared between equal answers to equal questions,
so that only a few operations are done for each trial, however deep the tree.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from blick_analysis.arrays import Floats, Integers
from blick_analysis.individual.parameters import LAPSES, ROW
from blick_analysis.individual.question import LEVELS, NARROW
from blick_analysis.individual.trials import Trials

_LOG_LIMIT = 300.0  # Keeps products of two probabilities within floating point.
_LAPSE_ROWS = [ROW[name] for name in LAPSES]


class Setting(NamedTuple):
    """`people` is parameters × points, and `typicality` is for each of some `pair_codes`."""

    people: Floats
    salience: Floats
    typicality: Floats


class Likelihood:
    """Index tables that say which terms add up to what.

    - A pair is a node with an object, an offer is a node with a question's objects, and a fit is
      a node with an answer.
    - A situation is a question with or without contrast, and a belief is one with a node.
    - A case is a situation with an answer, and a term is a case with a node.
    """

    def __init__(self, trials: Trials) -> None:
        self.trials, space, questions = trials, trials.space, trials.questions
        first_fit = self._index_fits()

        varied = trials.memory.varied.astype(np.intp)
        situations, situation = np.unique(trials.question * 2 + varied, return_inverse=True)
        asked = [questions[code // 2] for code in situations]
        depths = np.array([len(one.nodes) for one in asked])
        self._first_belief = np.cumsum(depths) - depths
        self._situation_of = np.repeat(np.arange(len(asked)), depths)
        self._node = np.concatenate([one.nodes for one in asked])
        self._log_prior = np.log(space.priors[self._node])
        single = np.concatenate([one.log_likelihoods for one in asked])
        self._examples = single * np.array([one.n for one in asked])[self._situation_of]
        self._contrast = single * (situations % 2)[self._situation_of]
        level = space.levels[self._node]
        self._level_totals = _summing(level * len(asked) + self._situation_of, 3 * len(asked))

        _, first, case = np.unique(
            trials.answer * 2 + varied, return_index=True, return_inverse=True
        )
        case_of, depth = _expand(depths[situation[first]])
        self._term_belief = self._first_belief[situation[first]][case_of] + depth
        self._term_fit = first_fit[trials.answer[first]][case_of] + depth
        self._term_row = level[self._term_belief] * len(first) + case_of
        self._case_totals = _summing(self._term_row, 3 * len(first))
        self._into_beliefs = _summing(self._term_belief, len(self._node))
        self._into_fits = _summing(self._term_fit, self._picks.shape[0])

        levels = np.array(LEVELS)[:, None]
        self._trial_case = levels * len(first) + case
        self._trial_situation = levels * len(asked) + situation
        self._into_cases = _summing(self._trial_case.ravel(), 3 * len(first))
        self._into_situations = _summing(self._trial_situation.ravel(), 3 * len(asked))
        self._into_answers = _summing(trials.answer, trials.first_answer[-1])

        level_priors = np.array([one.level_priors for one in questions])[trials.question]
        self._learned = np.ascontiguousarray((trials.memory.levels / level_priors).T)
        self._practice = trials.memory.practice
        self._open = np.array([one.open for one in questions])[trials.question]
        self._variety = np.array([one.variety for one in questions])[trials.question]
        self._lapses = np.exp(trials.log_lapses - self._unit[:, None])[trials.answer]

    def _index_fits(self) -> Integers:
        trials, tree = self.trials, self.trials.space.tree
        offers, offer_of, picks, weights, counts = [], [], [], [], []
        fits = offered = 0
        for question, patterns in zip(trials.questions, trials.patterns, strict=True):
            nodes = np.concatenate([question.nodes, question.partial])
            pairs = nodes[:, None] * len(tree.objects) + question.objects
            places = np.arange(len(nodes))[:, None]
            offers.append(np.reshape(np.broadcast_arrays(offered + places, pairs), (2, -1)))
            answer, column = np.nonzero(patterns)
            fit = fits + answer * len(nodes) + places
            picks.append(np.reshape([fit, pairs[:, column]], (2, -1)))
            offer_of.append(np.tile(offered + places[:, 0], len(patterns)))
            own = np.concatenate([np.zeros(len(question.nodes)), question.partial_weights])
            weights.append(np.tile(own, len(patterns)))
            counts += [len(nodes)] * len(patterns)
            fits, offered = fits + len(nodes) * len(patterns), offered + len(nodes)
        (offer, code), (fit, picked) = np.hstack(offers), np.hstack(picks)
        self.pair_codes, pair = np.unique(code, return_inverse=True)
        """The places in an array of nodes × objects, flattened, that these trials bear on."""
        pairs_at = np.divmod(self.pair_codes, len(tree.objects))
        self._inside = tree.members[pairs_at]
        self._closeness = trials.space.closeness[pairs_at]
        self._offers = csr_array((np.ones(len(pair)), (offer, pair)))
        self._picks = csr_array(
            (np.ones(len(fit)), (fit, np.searchsorted(self.pair_codes, picked))),
            (fits, len(self.pair_codes)),
        )
        self._offer_of = np.concatenate(offer_of)
        self._into_offers = _summing(self._offer_of, offered)
        self._picked = self._picks @ np.column_stack([self._inside, ~self._inside])
        answer_of, _ = _expand(np.array(counts))
        self._partial = _summing(answer_of, len(counts), np.concatenate(weights))
        # Each answer's probabilities are in units of its likeliest lapse, so none underflows.
        self._unit = trials.log_lapses.max(axis=1)
        self._fit_unit = self._unit[answer_of]
        return np.asarray(np.cumsum(counts) - counts)

    def evaluate(self, setting: Setting) -> tuple[Floats, Callable[[Floats], Setting]]:
        """Log probabilities, trials × points, and a function for the gradient of a weighted sum."""
        people, trials = setting.people, self.trials
        own = {name: people[row] for name, row in ROW.items()}
        shared = {name: row[0] for name, row in own.items()}

        # The chosen set given a hypothesis: that of choosing nothing, times each pick's odds.
        rates = np.array([own["care"], own["false_alarm"]])
        shift = setting.typicality + shared["closeness"] * self._closeness
        odds = _exp(np.where(self._inside[:, None], *rates) + shift[:, None])
        fits = self._picked @ rates - (self._offers @ np.log1p(odds))[self._offer_of]
        fits += (self._picks @ shift - self._fit_unit)[:, None]
        fits = _exp(fits)

        # The posterior: prior × likelihood for each node, and then the weight of each level.
        logs = self._log_prior + setting.salience[self._node] + shared["contrast"] * self._contrast
        logs = logs[:, None] + self._examples[:, None] * own["size_principle"]
        beliefs = _exp(logs - np.maximum.reduceat(logs, self._first_belief)[self._situation_of])
        terms = beliefs[self._term_belief] * fits[self._term_fit]
        bias = np.exp([0 * own["basic_bias"], own["basic_bias"], own["broad_bias"]])
        learned = np.exp(shared["learning_rate"]) * self._learned
        learned[NARROW] *= np.exp(shared["narrow_learning"])
        levels = bias[:, None] + learned[:, :, None]
        above = (self._case_totals @ terms)[self._trial_case]
        below = (self._level_totals @ beliefs)[self._trial_situation]
        total = np.einsum("ltk,ltk->tk", levels, below)
        reasoned = np.einsum("ltk,ltk->tk", levels, above) / total

        # The strategies. Each one's odds are a factor for the trial times one for the person.
        focus = np.exp(shared["focus"] * self._practice[:, :1])
        haste = (np.exp(shared["variety"] * self._variety) * self._open[:, 1])[:, None]
        haste = haste * np.exp(own["one_example"])
        habits = np.exp(shared["habit"] * self._practice[:, 2:]) * self._open[:, 2:]
        lapse_odds = np.exp(people[_LAPSE_ROWS])
        hasty = haste * (self._partial @ fits)[trials.answer]
        weighted = focus * reasoned + hasty + (habits * self._lapses) @ lapse_odds
        all_odds = focus + haste + habits @ lapse_odds

        def gradient(weights: Floats) -> Setting:
            slope = {name: np.zeros(people.shape[1]) for name in ROW}
            up, down = weights / weighted, weights / all_odds

            by_haste = up * hasty - down * haste
            slope["one_example"] = by_haste.sum(axis=0)
            slope["variety"] = self._variety @ by_haste
            slope["focus"] = (self._practice[:, 0] * focus[:, 0]) @ (up * reasoned - down)
            both = np.hstack([habits, habits * self._practice[:, 2:]])
            by_lapse = (both * np.tile(self._lapses, 2)).T @ up - both.T @ down
            slope.update(zip(LAPSES, by_lapse[: len(LAPSES)] * lapse_odds, strict=True))
            slope["habit"] = (by_lapse[len(LAPSES) :] * lapse_odds).sum(axis=0)

            by_above = up * focus / total
            by_below = by_above * reasoned
            by_level = above * by_above
            by_level -= below * by_below
            _, slope["basic_bias"], slope["broad_bias"] = by_level.sum(axis=1) * bias
            by_learning = (learned[:, None] @ by_level)[:, 0]
            slope["learning_rate"] = by_learning.sum(axis=0)
            slope["narrow_learning"] = by_learning[NARROW]
            by_term = terms * (self._into_cases @ _rows(levels * by_above))[self._term_row]
            by_total = self._into_situations @ _rows(levels * by_below)
            by_belief = self._into_beliefs @ by_term - beliefs * (self._level_totals.T @ by_total)
            slope["size_principle"] = self._examples @ by_belief
            slope["contrast"] = self._contrast @ by_belief

            by_fit = self._into_fits @ by_term
            by_fit += fits * (self._partial.T @ (self._into_answers @ (up * haste)))
            expected = self._offers.T @ (self._into_offers @ by_fit) * (odds / (1 + odds))
            slope["care"], slope["false_alarm"] = self._picked.T @ by_fit - [
                self._inside @ expected,
                ~self._inside @ expected,
            ]
            by_pair = self._picks.T @ by_fit.sum(axis=1) - expected.sum(axis=1)
            slope["closeness"][0] = self._closeness @ by_pair
            return Setting(
                np.array([slope[name] for name in ROW]),
                np.bincount(self._node, by_belief.sum(axis=1), len(setting.salience)).astype(float),
                by_pair,
            )

        return np.log(weighted / all_odds) + self._unit[trials.answer, None], gradient


def _summing(rows: Integers, count: int, weights: Floats | None = None) -> csr_array:
    """The matrix that adds entry i of a vector into entry rows[i] of the result."""
    weights = np.ones(len(rows)) if weights is None else weights
    return csr_array((weights, (rows, np.arange(len(rows)))), (count, len(rows)))


def _expand(counts: Integers) -> tuple[Integers, Integers]:
    """For counts [2, 3]: the owners [0, 0, 1, 1, 1] and the places [0, 1, 0, 1, 2]."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def _exp(logs: Floats) -> Floats:
    """In place."""
    return np.exp(np.clip(logs, -_LOG_LIMIT, _LOG_LIMIT, out=logs), out=logs)


def _rows(array: Floats) -> Floats:
    return array.reshape(-1, array.shape[-1])
