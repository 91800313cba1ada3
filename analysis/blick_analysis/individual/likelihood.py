"""The probability of each trial's chosen set, as docs/individual-model.md writes it:

             reasoning odds × P(set | reasoning) + Σ odds × P(set | other strategy)
    P(set) = ──────────────────────────────────────────────────────────────────────   (step 1)
                                 the sum of all the odds

    P(set | reasoning) = Σ weight(meaning) × P(set | meaning) / Σ weight(meaning)     (step 2)

    P(set | meaning)   = Π P(chosen or not | meaning), over the objects on offer      (step 3)

Each step is one function. It returns its value and `back`, which applies the chain rule: given the
slope of the total against that value, `back` adds to the slope against the parameters, and returns
the slope against the step's own inputs. To follow the model, skip every `back`.

The last axis of every array runs over *points*: possible people, at which the integral over a
participant's unknown traits is evaluated. What goes into each log weight and log odds is in
meanings.py, and step 4 is memory.py.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from blick_analysis.arrays import Floats
from blick_analysis.individual.parameters import LAPSE_ROWS, ROW
from blick_analysis.individual.sums import Sums

_LOG_LIMIT = 300.0  # Keeps the product of two exponentials within floating point.


class Setting(NamedTuple):
    """`people` is parameters × points, `salience` is by node, and `typicality` by pair."""

    people: Floats
    salience: Floats
    typicality: Floats

    def zeros(self) -> "Setting":
        return Setting(*map(np.zeros_like, self))


class Explained(NamedTuple):
    """What step 2 gives for each trial."""

    by_reasoning: Floats  # P(set | reasoning)
    by_one_example: Floats  # the odds of heeding one example × P(set | heeding one)
    one_example_odds: Floats


def log_probabilities(sums: Sums, setting: Setting) -> tuple[Floats, Callable[[Floats], Setting]]:
    """Trials × points, and a function that gives the gradient of any weighted sum of them."""
    fits, back_through_choices = _choose_objects(sums, setting)
    explained, back_through_meanings = _draw_meaning(sums, setting, fits)
    logs, back_through_strategies = _pick_strategy(sums, setting, explained)

    def gradient(weights: Floats) -> Setting:
        slope = setting.zeros()
        back_through_choices(
            back_through_meanings(back_through_strategies(weights, slope), slope), slope
        )
        return slope

    return logs, gradient


def _pick_strategy(
    sums: Sums, setting: Setting, explained: Explained
) -> tuple[Floats, Callable[[Floats, Setting], Explained]]:
    """Step 1. Practice multiplies a strategy's odds, by a power that is the same for everyone."""
    focus, habit = setting.people[[ROW["focus"], ROW["habit"]], 0]
    reasoning_odds = np.exp(focus * sums.practice[:, :1])
    habits = np.exp(habit * sums.practice[:, 2:]) * sums.open_lapses
    lapse_odds = np.exp(setting.people[LAPSE_ROWS])
    reasoned = reasoning_odds * explained.by_reasoning
    above = reasoned + explained.by_one_example + (habits * sums.lapse_fits) @ lapse_odds
    below = reasoning_odds + explained.one_example_odds + habits @ lapse_odds

    def back(weights: Floats, slope: Setting) -> Explained:
        up, down = weights / above, -weights / below
        by_reasoning = _row_sums(up, reasoned) + down.sum(axis=1) * reasoning_odds[:, 0]
        by_lapse = habits * (sums.lapse_fits * (up @ lapse_odds.T) + down @ lapse_odds.T)
        slope.people[ROW["focus"], 0] += by_reasoning @ sums.practice[:, 0]
        slope.people[ROW["habit"], 0] += np.vdot(by_lapse, sums.practice[:, 2:])
        slope.people[LAPSE_ROWS] += lapse_odds * (
            (habits * sums.lapse_fits).T @ up + habits.T @ down
        )
        return Explained(up * reasoning_odds, up, down)

    return np.log(above / below) + sums.log_unit[:, None], back


def _draw_meaning(
    sums: Sums, setting: Setting, fits: Floats
) -> tuple[Explained, Callable[[Explained, Setting], Floats]]:
    """Step 2. A weight is prior × likelihood, so dividing by their sum is Bayes' rule."""
    log_priors = sums.log_priors + sums.saliences @ setting.salience
    weights = _exp(log_priors[:, None] + sums.weight_effects @ setting.people)
    term_weights, term_fits = sums.term_weights @ weights, sums.term_fits @ fits
    weighted_fit, by_one_example = sums.over_terms.totals(term_weights * term_fits)
    all_weight, one_example_odds = sums.over_weights.totals(weights)
    by_reasoning = weighted_fit / all_weight

    def back(slopes: Explained, slope: Setting) -> Floats:
        up = slopes.by_reasoning / all_weight
        of_terms = sums.over_terms.back(np.array([up, slopes.by_one_example]))
        of_weights = sums.over_weights.back(np.array([-up * by_reasoning, slopes.one_example_odds]))
        of_logs = weights * (of_weights + sums.term_weights.T @ (of_terms * term_fits))
        slope.people[:] += sums.weight_effects.T @ of_logs
        slope.salience[:] += sums.saliences.T @ of_logs.sum(axis=1)
        return np.asarray(sums.term_fits.T @ (of_terms * term_weights))

    return Explained(by_reasoning, by_one_example, one_example_odds), back


def _choose_objects(
    sums: Sums, setting: Setting
) -> tuple[Floats, Callable[[Floats, Setting], None]]:
    """Step 3. A set's probability is that of choosing nothing, times the odds of each pick."""
    typicality = setting.typicality * sums.has_typicality
    log_odds = sums.choice_effects @ setting.people + typicality[:, None]
    odds = _exp(log_odds)
    log_nothing = -(sums.spread @ (sums.offers @ np.log1p(odds)))
    fits = _exp(log_nothing + sums.picks @ log_odds - sums.fit_log_unit)

    def back(slopes: Floats, slope: Setting) -> None:
        of_logs = slopes * fits
        expected = odds / (1 + odds) * (sums.offers.T @ (sums.spread.T @ of_logs))
        surprise = sums.picks.T @ of_logs - expected
        slope.people[:] += sums.choice_effects.T @ surprise
        slope.typicality[:] += surprise.sum(axis=1) * sums.has_typicality

    return fits, back


def _exp(logs: Floats) -> Floats:
    return np.asarray(np.exp(logs.clip(-_LOG_LIMIT, _LOG_LIMIT)))


def _row_sums(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("tk,tk->t", a, b))
