"""The bookkeeping behind likelihood.py: which terms add up to what, for some trials.

Nothing here depends on a parameter, and nothing here is part of the model. Its purpose is speed:
most people give the same few answers, so each quantity is computed once and then summed into the
trials by a sparse matrix.

- A *pair* is an object with a node in mind, and a *fit* is an answer with a meaning in mind.
- A *situation* is some evidence, before or after the person has seen varied examples.
- A *case* is a situation with an answer, and a *term* is a case with one of its weights.
"""

import numpy as np
from scipy.sparse import csc_array, csr_array

from blick_analysis.arrays import Booleans, Floats, Integers
from blick_analysis.individual.meanings import ONE_EXAMPLE, SOURCES
from blick_analysis.individual.memory import History
from blick_analysis.models.lapses import marking
from blick_analysis.models.responses import distinct_rows


class Summing:
    """A sparse matrix that keeps its transpose, which takes as long to make as to use."""

    def __init__(self, matrix: csr_array | csc_array) -> None:
        self._matrix, self.T = matrix, matrix.T

    def __matmul__(self, values: Floats) -> Floats:
        return np.asarray(self._matrix @ values)


class Sums:
    def __init__(self, history: History, trials: Integers) -> None:
        self._history, responses = history, history.responses
        self.memory = history.memory.at(trials)
        patterns, pattern = np.unique(responses.pattern[trials], return_inverse=True)
        shown = responses.shown[patterns]
        # Each answer's probabilities are in units of its likeliest lapse, so none underflows.
        unit = history.log_lapses[patterns].max(axis=1)
        self.log_unit: Floats = unit[pattern]
        self.lapse_fits = np.exp(history.log_lapses[patterns] - unit[:, None])[pattern]
        self.open_lapses = np.array([one.open_lapses for one in history.meanings])[shown[pattern]]
        self.practice = self.memory.practice

        counts = np.array([len(one.nodes) for one in history.meanings])
        fit_pattern, _ = _expand(counts[shown])
        self.fit_log_unit = unit[fit_pattern, None]
        self._index_choices(patterns, counts)
        self._index_weights(shown, pattern, _firsts(counts[shown]))

    def _index_choices(self, patterns: Integers, counts: Integers) -> None:
        """`picks @ x` sums x over the chosen pairs of each fit. `offers @ x` sums it over all the
        pairs of a meaning and a display, and `spread` hands that sum to each fit that shares it."""
        history, responses = self._history, self._history.responses
        shown, objects = responses.shown[patterns], responses.objects[patterns]
        offered, size = responses.offered[patterns], len(responses.tree.objects)
        first, display = distinct_rows(np.column_stack([shown, np.where(offered, objects, -1)]))
        of_offer, place = _expand(counts[shown[first]])
        meaning, row = _firsts(counts)[shown[first]][of_offer] + place, first[of_offer]
        node = np.concatenate([one.nodes for one in history.meanings])[meaning, None]
        strict = np.concatenate([one.forms == "strict" for one in history.meanings])[meaning, None]
        member = np.vstack([one.members for one in history.meanings])[
            meaning[:, None], objects[row]
        ]
        standing = member * (1 + strict)  # Outside, a member, or a member of a strict meaning.
        codes, pair = np.unique((node * size + objects[row]) * 3 + standing, return_inverse=True)
        pair = pair.reshape(member.shape)
        self.typicality_places, standing = np.divmod(codes, 3)
        """Each pair's place in an array of nodes × objects, flattened."""
        at, member = np.divmod(self.typicality_places, size), standing > 0
        self.choice_effects = history.hypotheses.choice_effects(*at, member, standing == 2)
        self.has_typicality = responses.tree.members[at] == member
        """An object that is left out of its category has none."""
        self.offers = Summing(marking(pair, offered[row], len(codes)))
        of_fit, place = _expand(counts[shown])
        offer = _firsts(counts[shown[first]])[display[of_fit]] + place
        self.picks = Summing(marking(pair[offer], responses.chosen[patterns[of_fit]], len(codes)))
        self.spread = _taking(offer, len(pair))

    def _index_weights(self, shown: Integers, pattern: Integers, first_fit: Integers) -> None:
        varied = self.memory.varied.astype(np.intp)
        situations, situation = np.unique(shown[pattern] * 2 + varied, return_inverse=True)
        meanings = [self._history.meanings[code // 2] for code in situations]
        self.weight_effects = np.vstack(
            [one.weight_effects(code % 2) for one, code in zip(meanings, situations, strict=True)]
        )
        self.log_priors = np.concatenate([one.log_priors for one in meanings])
        source = np.concatenate([one.source for one in meanings])
        node = np.concatenate([one.salient[one.meaning] for one in meanings])
        self.saliences = _taking(node, len(self._history.hypotheses.priors), source != ONE_EXAMPLE)

        counts = np.array([len(one.source) for one in meanings])
        _, first, case = np.unique(pattern * 2 + varied, return_index=True, return_inverse=True)
        of_term, place = _expand(counts[situation[first]])
        weight = _firsts(counts)[situation[first]][of_term] + place
        meaning = np.concatenate([one.meaning for one in meanings])[weight]
        self.term_weights = _taking(weight, len(source))
        self.term_fits = _taking(
            first_fit[pattern[first]][of_term] + meaning, len(self.fit_log_unit)
        )
        self.over_terms = BySource(of_term, source[weight], case, self.memory.times)
        self.over_weights = BySource(_expand(counts)[0], source, situation, self.memory.times)


class BySource:
    """Sums entries into two totals for each trial: that of reasoning, and that of one example.

    Trial t has the entries whose `group` is `trial_group[t]`, each `times[t, source]` times.
    """

    def __init__(
        self, group: Integers, source: Integers, trial_group: Integers, times: Floats
    ) -> None:
        size, trials = (group.max() + 1) * SOURCES, len(trial_group)
        self._into_groups = Summing(_taking(group * SOURCES + source, size).T)
        rows = np.arange(trials)[:, None] + trials * (np.arange(SOURCES) == ONE_EXAMPLE)
        places = trial_group[:, None] * SOURCES + np.arange(SOURCES)
        used = (times > 0) & np.isin(places, group * SOURCES + source)
        self._into_trials = Summing(
            csr_array((times[used], (rows[used], places[used])), (2 * trials, size))
        )

    def totals(self, entries: Floats) -> Floats:
        both = self._into_trials @ (self._into_groups @ entries)
        return both.reshape(2, -1, entries.shape[1])

    def back(self, slopes: Floats) -> Floats:
        """From the slopes against the two totals to those against the entries."""
        return np.asarray(
            self._into_groups.T @ (self._into_trials.T @ slopes.reshape(-1, slopes.shape[2]))
        )


def _taking(places: Integers, size: int, times: Booleans | float = 1.0) -> Summing:
    """The matrix for which (matrix @ x)[i] = x[places[i]] × times[i]."""
    entries = np.ones(len(places)) * times, places, np.arange(len(places) + 1)
    return Summing(csr_array(entries, (len(places), size)))


def _expand(counts: Integers) -> tuple[Integers, Integers]:
    """For counts [2, 3]: the owners [0, 0, 1, 1, 1] and the places [0, 1, 0, 1, 2]."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - _firsts(counts)[owners]


def _firsts(counts: Integers) -> Integers:
    return np.cumsum(counts) - counts
