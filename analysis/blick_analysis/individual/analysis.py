"""Everything that `blick fit --individual` adds."""

import numpy as np
from tqdm import tqdm

from blick_analysis.individual import estimates, order
from blick_analysis.individual.cohort import Cohort
from blick_analysis.individual.estimation import Estimator
from blick_analysis.individual.ingredients import cross_validate
from blick_analysis.individual.meanings import Hypotheses
from blick_analysis.individual.memory import History
from blick_analysis.individual.results import IndividualResults
from blick_analysis.models.folds import Folds
from blick_analysis.models.responses import Responses


def analyse(
    responses: Responses,
    folds: Folds,
    *,
    epsilon: float,
    random: np.random.Generator,
    progress: bool = False,
) -> IndividualResults:
    steps = 2 + folds.count
    with tqdm(desc="Individuals", total=steps, leave=False, disable=not progress) as bar:
        history = History(responses, Hypotheses(responses.tree, epsilon))
        cohort = Cohort(history, folds.samples[0])
        estimator = Estimator(cohort)
        population = estimator.fit()
        people = estimates.people_table(cohort, population)
        bar.update()
        logs = cross_validate(history, folds, bar.update) if folds.count else {}
        effect = order.order_effect(history, estimator, random)
        bar.update()
    return IndividualResults(
        population=population,
        tree=responses.tree,
        epsilon=epsilon,
        folds=folds,
        logs=logs,
        parameters=estimates.parameter_table(history, population),
        people=people.table,
        reliability=people.reliability,
        typicality=estimates.typicality_table(cohort, population),
        order=effect,
    )
