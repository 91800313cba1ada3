"""A whole simulated data set, written as an export would be."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import trange

from blick.export.dataset import ExportSource, write_dataset
from blick.export.destination import staged_dataset
from blick.export.earlier import check_simulation_replaces
from blick.participation.flags import flags_of
from blick.participation.records import Participant, Record
from blick.schedule.counterbalance import assignment
from blick.schedule.plan import sample_plans, schedule
from blick.simulation.answers import simulate_answers
from blick.simulation.population import simulated_people
from blick.study.cells import cells
from blick.study.definition import Study
from blick.study.loading import LoadedStudy
from blick_analysis.formats.errors import InputError
from blick_analysis.planning import Assumptions, SimulatedPeople

# A fixed clock, so that a seed always gives the same files: hourly from 2000-01-01.
_FIRST_START_MS = 946_684_800_000
_BETWEEN_STARTS_MS = 3_600_000


def simulate_dataset(
    loaded: LoadedStudy, out: Path, participants: int, assumed: Assumptions, progress: bool = False
) -> str:
    """Write the data set to a folder or zip. Returns what was assumed, in words."""
    study = loaded.study
    sample_plans(study)  # Refuses a study that could not be served either.
    facts: dict[str, Any] = {"seed": assumed.seed, "rating_noise": assumed.rating_noise}
    if study.objects:
        population = simulated_people(study, assumed)
        facts, description = facts | population.facts, population.description
    elif assumed == Assumptions(seed=assumed.seed, rating_noise=assumed.rating_noise):
        population, description = None, "arbitrary likenesses that say nothing about the items"
    else:
        raise InputError("A sentences study has no learner or tree. Its noise is --rating-noise.")
    records = _records(study, population, participants, assumed, progress)
    notes = {"simulation": {"description": description, **facts}}
    check_simulation_replaces(out)
    with staged_dataset(out) as folder:
        write_dataset(ExportSource({1: study}, records, loaded.assets.get, notes), folder)
    return description


def _records(
    study: Study,
    population: SimulatedPeople | None,
    count: int,
    assumed: Assumptions,
    progress: bool,
) -> Iterator[Record]:
    for slot in trange(count, desc="Participants", leave=False, disable=not progress):
        # A stream for each person, so that a larger sample extends a smaller one.
        rng = np.random.default_rng([assumed.seed, slot])
        seed, conditions = int(rng.integers(2**31)), assignment(study, slot).conditions
        plan = schedule(study, slot, seed)
        about = conditions | (population.answers_in(slot, len(cells(study))) if population else {})
        noise = assumed.rating_noise
        answers = simulate_answers(study, plan, rng, population, about, scale_noise=noise)
        started = _FIRST_START_MS + slot * _BETWEEN_STARTS_MS
        finished = started + sum(answer.rt_ms or 0 for answer in answers.values())
        person = Participant(
            id=slot + 1,
            code=f"simulated-{assumed.seed}-{slot + 1:04}",
            study=study.name,
            version=1,
            slot=slot,
            seed=seed,
            conditions=conditions,
            preview=False,
            simulated=True,
            recruiter_id=None,
            recruiter_details={},
            covariates={},
            started_ms=started,
            last_seen_ms=finished,
            finished_ms=finished,
            steps_total=len(plan),
            steps_saved=len(plan),
            exclusion_reason=None,
            surplus=False,
            flags="",
        )
        flags = flags_of(Record(person, plan, answers), study)
        yield Record(replace(person, flags="|".join(flags)), plan, answers)
