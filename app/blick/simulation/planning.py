"""How many participants and raters a study needs."""

from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from blick.schedule.answers import RATING_SCALE
from blick.simulation.design import design_of, rated_objects, rating_schemes
from blick.simulation.population import Assumptions, population_of
from blick.study.definition import Study
from blick_analysis.formats.errors import InputError
from blick_analysis.planning.contrasts import is_within
from blick_analysis.planning.outlook import Outlook
from blick_analysis.planning.pool import NoContrastError, simulate_pool
from blick_analysis.planning.power import Goal, power_curves
from blick_analysis.planning.raters import Raters
from blick_analysis.planning.recovery import Recovery, Scheme, findable, recovery_curve


def plan_study(
    study: Study,
    assumed: Assumptions,
    goal: Goal,
    pairs_each: Sequence[int] = (),
    progress: bool = False,
) -> Outlook:
    if study.settings.task != "pictures":
        raise InputError(
            f"{study.name} is a sentences study. It has no suspicious-coincidence effect and no "
            "tree, which are what blick power plans for."
        )
    schemes = rating_schemes(study, pairs_each)
    population, seed = population_of(study, assumed), assumed.seed
    notes = [f"SIMULATED plan for {study.name}, seed {seed}", f"Assumed: {population.description}"]
    for_power, for_tree = np.random.default_rng(seed).spawn(2)

    design = design_of(study, population.raters, seed)
    rates = simulate_pool(design, population.learner_for, seed, progress=progress)
    null = simulate_pool(design, lambda _: population.null, seed, progress=progress)
    try:
        curves = power_curves(design, rates, null, goal, for_power, progress)
    except NoContrastError as error:
        curves = []
        notes.append(str(error))

    recovery = _recovery(study, population.raters, schemes, for_tree, progress)
    if not recovery:
        notes.append("No category lies between two rated objects and all: no tree to recover.")
    elif study.settings.factors.ratings == ["nobody"]:
        notes.append("This study collects no ratings. The raters below are in case you add them.")
    if not curves and not recovery:
        raise InputError("\n".join(notes[2:]))
    return Outlook(notes, goal, is_within(rates), design.factors, curves, recovery)


def _recovery(
    study: Study, raters: Raters, schemes: list[Scheme], rng: np.random.Generator, progress: bool
) -> list[Recovery]:
    objects = rated_objects(study)
    if not len(findable(raters.tree, objects)):
        return []
    return [
        point
        for scheme in tqdm(schemes, "Trees", leave=False, disable=not progress)
        for point in recovery_curve(raters, objects, scheme, RATING_SCALE, rng)
    ]
