"""Everything that `blick fit --individual` and `--holdout` do."""

import numpy as np
from tqdm import tqdm

from blick_analysis.dataset.loading import Dataset
from blick_analysis.formats.errors import InputError
from blick_analysis.individual import estimates, order, scoring
from blick_analysis.individual.baseline import Baseline
from blick_analysis.individual.cohort import Cohort
from blick_analysis.individual.estimation import Estimator
from blick_analysis.individual.question import Space
from blick_analysis.individual.results import Holdout, IndividualResults, Learners
from blick_analysis.models.paper import EPSILON
from blick_analysis.stats.cells import Answers
from blick_analysis.tree.hierarchy import Tree


def analyse(
    dataset: Dataset,
    tree: Tree,
    *,
    individual: bool = True,
    holdout: Dataset | None = None,
    seed: int = 0,
    progress: bool = False,
    epsilon: float = EPSILON,
) -> IndividualResults:
    """Fit to all the choices in `dataset`. `seed` sets the folds and the simulated people."""
    if dataset.choices.empty:
        raise InputError("There are no choices to fit.")
    space = Space(tree, epsilon)
    other = scoring.holdout_space(dataset, space, holdout) if holdout else space
    answers = Answers(dataset.choices, dataset.items)
    baseline = Baseline(answers, space)
    noisy = baseline.fit(np.ones(len(answers.participants), dtype=bool))
    learners = _learners(dataset, space, answers, baseline, seed, progress) if individual else None
    if holdout is None:
        return IndividualResults(noisy, learners)
    population = learners.population if learners else None
    if population and other is not space:
        population = population.on_any_tree()
    summary, table = scoring.score_holdout(dataset, holdout, other, noisy, population)
    summary["same_objects"] = other is space
    return IndividualResults(noisy, learners, Holdout(summary, table))


def _learners(
    dataset: Dataset, space: Space, answers: Answers, baseline: Baseline, seed: int, progress: bool
) -> Learners:
    for_folds, for_simulation = np.random.default_rng(seed).spawn(2)
    people = scoring.persons(dataset, answers.participants)
    everyone = np.ones(len(people), dtype=bool)
    folds = min(scoring.FOLDS, len(set(people))) if len(set(people)) > 1 else 0
    steps = 2 + folds * (1 + len(scoring.INGREDIENTS))
    with tqdm(
        desc="Individuals", total=steps, unit="fit", leave=False, disable=not progress
    ) as bar:
        cohort = Cohort(dataset.choices, space)
        estimator = Estimator(cohort)
        best = estimator.fit(everyone)
        population = estimator.population(best)
        table = estimates.people_table(cohort, population)
        table.insert(1, "person", people)
        bar.update()

        validation = None
        if folds:
            validation = scoring.cross_validate(estimator, baseline, people, for_folds, bar.update)
            table["fold"] = validation.fold + 1
            for model in ("individual", "bayes_basic"):
                table[f"bits_{model}"] = validation.bits[model] / cohort.trial_counts

        effect, rates = None, answers.rates()
        if order.is_testable(rates, order.began_with_one(cohort)):
            populations = {"individual": population} | {
                name: estimator.population(estimator.fit(everyone, without, best))
                for name, without in order.VARIANTS.items()
            }
            effect = order.order_effect(cohort, dataset.items, rates, populations, for_simulation)
        bar.update()
    typicality = estimates.typicality_table(cohort, population)
    return Learners(population, table, typicality, validation, effect)
