"""How many participants and raters a study needs."""

from collections.abc import Sequence

import numpy as np

from blick.schedule.plan import sample_plans
from blick.schedule.ratings import anyone_rates
from blick.schedule.steps import RATING_SCALE
from blick.simulation.design import design_of, rated_objects, rating_schemes
from blick.simulation.population import expected_people
from blick.study.definition import Study
from blick.study.derived import trial_table
from blick_analysis.formats.errors import InputError
from blick_analysis.planning import Assumptions, Goal, Plan, power_of, recovery_curves


def plan_study(
    study: Study,
    assumed: Assumptions,
    goal: Goal,
    by: Sequence[str] = (),
    pairs_each: Sequence[int] = (),
    progress: bool = False,
) -> Plan:
    if not study.objects:
        raise InputError(
            f"{study.name} is a sentences study. It has no choices among pictures and no tree, "
            "which are what blick power plans for."
        )
    sample_plans(study)  # Refuses a study that could not be served either.
    # A lab that wrote its own trials and collects no ratings is not about to want a tree.
    wants_tree = anyone_rates(study) or pairs_each or not study.trials
    schemes = rating_schemes(study, pairs_each) if wants_tree else []
    people, seed = expected_people(study, assumed, by), assumed.seed
    design = design_of(study, people.raters, seed)
    notes, parts = power_of(design, people, by, goal, seed, progress)
    if any(row.examples and row.response == "scale" for row in trial_table(study)):
        notes.append("Answers on a scale are planned for as if they were yes or no.")

    rng, objects = np.random.default_rng(seed), rated_objects(study)
    recovery = recovery_curves(
        people.raters, objects, schemes, RATING_SCALE, goal.power, rng, progress
    )
    if not schemes:
        notes.append("This study collects no ratings. To plan for some, give --pairs.")
    elif not recovery:
        notes.append("No category lies between two rated objects and all: no tree to recover.")
    elif not anyone_rates(study):
        notes.append("This study collects no ratings. The raters below are in case you add them.")
    if not parts and not recovery:
        reasons = [note for note in notes if not note.startswith(" ")]
        raise InputError(" ".join([f"{study.name} has nothing to compare.", *reasons]))
    heading = [f"SIMULATED plan for {study.name}, seed {seed}", f"Assumed: {people.description}"]
    return Plan([*heading, *notes], goal, parts, recovery)
