"""The simulated people of a study."""

from collections.abc import Sequence
from functools import partial

from blick.simulation.design import design_of
from blick.study.cells import variants
from blick.study.definition import Study
from blick_analysis.planning import Assumptions, SimulatedPeople, population_of


def simulated_people(study: Study, assumed: Assumptions) -> SimulatedPeople:
    """By default they follow a theory, so that an analysis has a known truth to recover.

    That is the paper's, unless the study shows alternatives, which the paper's learner ignores.
    """
    rows = (row for each in variants(study) for row in each.trials)
    contrasts = any(row.contrast_examples or row.unnamed_examples for row in rows)
    return _people(study, assumed, "pragmatic" if contrasts else "bayes_basic")


def expected_people(study: Study, assumed: Assumptions, by: Sequence[str]) -> SimulatedPeople:
    """By default they answer as real adults have, so that a plan is realistic."""
    return _people(study, assumed, "adults", by)


def _people(
    study: Study, assumed: Assumptions, usual: str, by: Sequence[str] = ()
) -> SimulatedPeople:
    design = partial(design_of, study, seed=assumed.seed)
    return population_of(study.objects, assumed, usual, design, by)
