"""Does the fitted model show the order effect? New people are put through the same trials.

The suspicious coincidence (more basic-level choices after one example than after three subordinate
ones) is large when one example comes first, and vanishes when three do (Lewis & Frank, 2018).
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from blick_analysis.arrays import Booleans, Floats
from blick_analysis.formats.taxonomy import Item, example_kind, match_level
from blick_analysis.individual.cohort import Cohort
from blick_analysis.individual.learner import Crowd
from blick_analysis.individual.parameters import Population
from blick_analysis.individual.trials import Trials, groups
from blick_analysis.stats.cells import CELLS, means, ratio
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


def began_with_one(cohort: Cohort) -> Booleans:
    return np.array(
        [
            len(block.trials.examples[question]) == 1
            for block in cohort.blocks
            for question in block.trials.question[block.trials.starts]
        ]
    )


def is_testable(observed: Floats, one_first: Booleans) -> bool:
    """Whether d is defined in both orders."""
    return bool(np.isfinite(coincidence_d(observed, np.array([one_first, ~one_first]) * 1.0)).all())


def order_effect(
    cohort: Cohort,
    items: Mapping[str, Item],
    observed: Floats,
    populations: Mapping[str, Population],
    random: np.random.Generator,
) -> pd.DataFrame:
    """Each source's basic-level rates and d in each order, and the difference between the orders.

    For a model, `low` and `high` hold 95% of the values of d in studies of this size.
    """
    one_first = began_with_one(cohort)
    copies = -(-_SIMULATED_PEOPLE // len(one_first))
    rates = {"observed": observed} | {
        name: np.vstack(
            [_simulate(block.trials, items, population, copies, random) for block in cohort.blocks]
        )
        for name, population in populations.items()
    }
    rows = []
    for source, values in rates.items():
        in_first = np.repeat(one_first, len(values) // len(one_first))
        found = []
        for real, members in ((one_first, in_first), (~one_first, ~in_first)):
            own, everyone = values[members], np.ones((1, members.sum()))
            studies = random.multinomial(real.sum(), everyone[0] / len(own), _STUDIES)
            d = coincidence_d(own, np.vstack([everyone, studies]))
            found.append(np.concatenate([means(own, everyone)[0, COINCIDENCE_CELLS], d]))
        for order, row in zip((*ORDERS, "difference"), (*found, found[0] - found[1]), strict=True):
            draws = row[3:][np.isfinite(row[3:])]
            ranged = source != "observed" and len(draws)
            limits = np.quantile(draws, [0.025, 0.975]) if ranged else [np.nan] * 2
            rows.append((source, order, *row[:3], *limits))
    columns = ["source", "order", "one", "three_subordinate", "d", "low", "high"]
    return pd.DataFrame(rows, columns=columns)


def _simulate(
    trials: Trials,
    items: Mapping[str, Item],
    population: Population,
    copies: int,
    random: np.random.Generator,
) -> Floats:
    """The cell rates of `copies` new people in the place of each participant."""
    size = len(trials.starts) * copies
    crowd = Crowd(trials.space, population, size, random)
    chosen, asked = np.zeros((2, size, len(CELLS)))
    cells = [_cells(trials, question, items) for question in range(len(trials.questions))]
    for now in groups(trials.position * len(cells) + trials.question):
        question = trials.question[now[0]]
        who = (trials.participant[now, None] * copies + np.arange(copies)).ravel()
        chosen[who] += crowd.answer(who, trials.questions[question]) @ cells[question]
        asked[who] += cells[question].sum(axis=0)
    return ratio(chosen, asked)


def _cells(trials: Trials, question: int, items: Mapping[str, Item]) -> Floats:
    """Objects × cells: 1 where an object on offer belongs to a cell."""
    examples = [items[name] for name in trials.examples[question]]
    offered = [trials.space.tree.objects[index] for index in trials.questions[question].objects]
    kind = example_kind(examples)
    own = [(kind, match_level(items[name], examples)) for name in offered]
    return np.array([[cell == one for cell in CELLS] for one in own], dtype=float)
