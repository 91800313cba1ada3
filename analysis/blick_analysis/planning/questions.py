"""What `blick power` asks of a design: the suspicious coincidence, and each comparison."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from tqdm import tqdm

from blick_analysis.formats.errors import InputError
from blick_analysis.formats.wording import count, defined, listing
from blick_analysis.planning import adults
from blick_analysis.planning.comparisons import AFTER, coincidence, coincidence_scores, family_of
from blick_analysis.planning.design import ONE, Design
from blick_analysis.planning.expectations import Expectation, coincidence_of, difference_of, tuned
from blick_analysis.planning.learners import ThresholdLearner
from blick_analysis.planning.places import Place, columns_called, is_covariate
from blick_analysis.planning.plan import Part
from blick_analysis.planning.pool import Pool, simulate_pool
from blick_analysis.planning.population import SimulatedPeople
from blick_analysis.planning.power import ASSUMED, NULL, Curve, Experiments, Goal, Planned

_SMALLER_EFFECTS = {"if half of the people show it": 2, "if a quarter show it": 4}
_MEDIUM_D = 0.5
_SUPPOSED = "That is only for a sense of scale. State the difference that you expect with --rate."


def power_of(
    design: Design,
    population: SimulatedPeople,
    by: Sequence[str],
    goal: Goal,
    seed: int,
    progress: bool = False,
) -> tuple[list[str], list[Part]]:
    """What was assumed about people, and the answers. Without `by`, each factor is asked alone."""
    by, design = columns_called(by, design), design.answering(population.answers)
    if not design.open_trials:
        return [
            "No power is planned for. That takes trials with one example or with subordinate "
            "examples, and basic-level matches on offer."
        ], []
    experiments = Experiments(len(design.slots), design.cells, goal, np.random.default_rng(seed))
    asking = _Asking(design, population, experiments, seed)
    parts = [asking.effect()] if asking.has_coincidence else []
    families = [by] if by else [[name] for name in {**design.factors, **population.answers}]
    found = map(asking.comparison, tqdm(families, "Power", leave=False, disable=not progress))
    compared = {tuple(f): part for f, part in zip(families, found, strict=True) if part}
    if by and not compared:
        raise InputError(f"No like trials differ in {listing(by)}, so nothing can be compared.")
    # Beside a factor with an effect, those without are mostly there for counterbalancing.
    in_question = not any(part.curves for part in compared.values())
    notes = list(asking.notes())
    for family, part in compared.items():
        if not part.curves and len(family) == 1:
            supposed = asking.supposing(family[0], or_medium=in_question)
            part = part._replace(curves=supposed, notes=[_SUPPOSED] if supposed else part.notes)
        if part.curves or by:
            parts.append(part)
        else:
            notes.append(f"No difference by {family[0]} is assumed. State one with --rate.")
    return notes, parts


@dataclass(frozen=True)
class _Asking:
    design: Design
    population: SimulatedPeople
    experiments: Experiments
    seed: int

    @cached_property
    def pool(self) -> Pool:
        return simulate_pool(self.design, self.population.learner, self.seed)

    @cached_property
    def has_coincidence(self) -> bool:
        return len(Place().kinds(self.design)) == 2

    @cached_property
    def coincidence(self) -> Planned:
        return coincidence(coincidence_scores(self.pool, self.design))

    def notes(self) -> Iterator[str]:
        kinds = Place().kinds(self.design)
        places = [Place().in_cell(k, self.design) if kinds[1:] else Place() for k in kinds]
        rates = {AFTER[k]: self.pool.rates(place) for k, place in zip(kinds, places, strict=True)}
        each = (f"{np.nanmean(v):.0%} {at} (SD {np.nanstd(v):.0%})" for at, v in rates.items())
        yield f"  People choose basic-level matches: {listing(each)}."
        if kinds[1:] and defined(r := pd.DataFrame(rates).corr().to_numpy()[0, 1]):
            yield f"  A person's two rates correlate at r = {r:z.2f}."
        if self.population.facts["learner"] == "adults":
            yield f"  Rates that you did not state follow the adults of {adults.SOURCES}."
        else:
            yield "  The rates are this learner's own. Real effects may be smaller."
        yield "  Participants are those who are analysed: add those whom you expect to exclude."
        if not self.has_coincidence:
            yield "This study cannot show the suspicious-coincidence effect."

    def effect(self) -> Part:
        curves = self.experiments.curves([self.coincidence], ASSUMED, always=True)
        scores = self.coincidence.scores
        if without := self._pool_with(coincidence_of(0, Place(), ONE, self.design, NULL)):
            null = coincidence_scores(without, self.design)
            smaller = _SMALLER_EFFECTS if self.coincidence.has_effect else {}
            for assumption, one_in in smaller.items():
                shows_it = np.arange(len(scores))[:, None, None] % one_in == 0
                mixed = coincidence(np.where(shows_it, scores, null))
                curves += self.experiments.curves([mixed], assumption)
            curves += self.experiments.curves([coincidence(null)], NULL, always=True)
        has = (~np.isnan(scores)).sum(axis=-1)
        how = "within participants (paired" if has.max() == 2 else "between groups (Welch's"
        title = f"The suspicious-coincidence effect, {how} t test, alpha {self._alpha})"
        pooled = "d is pooled over all participants and conditions, as the report's is."
        return Part(title, "Suspicious-coincidence effect", curves, [pooled])

    def comparison(self, by: Sequence[str]) -> Part | None:
        if not (family := family_of(self.pool, self.design, by)):
            return None
        curves, notes = self.experiments.curves(family, ASSUMED), []
        if not curves:
            notes = ["No difference is assumed. State the one that you expect with --rate."]
        elif left := [one.name for one in family if one.test not in {c.test for c in curves}]:
            notes = [f"Next to nothing is assumed for: {'; '.join(left)}."]
        tests = f", Holm's correction for {count(len(family), 'test')}" * (len(family) > 1)
        command = " ".join(["blick fit", *(f"--by {name}" for name in by)])
        brief = f"By {listing(by)}"
        title = f"{brief}, as `{command}` tests it (alpha {self._alpha}{tests})"
        return Part(title, brief, curves, notes)

    def supposing(self, factor: str, *, or_medium: bool) -> list[Curve]:
        """Where no difference is assumed, one that gives a sense of the scale."""
        if is_covariate(factor, self.design):
            return []
        place = Place({factor: (level := self.design.columns[factor][-1])})
        if len(place.kinds(self.design)) == 2 and self.coincidence.has_effect:
            words = f"if the effect vanishes with {level}"
            supposed = coincidence_of(0, place, ONE, self.design, words)
        elif or_medium:
            words = "if there is a medium effect"
            supposed = difference_of(_MEDIUM_D, factor, self.design)
        else:
            return []
        if (pool := self._pool_with(supposed)) is None:
            return []
        return self.experiments.curves(family_of(pool, self.design, [factor]), words)

    def _pool_with(self, supposed: Expectation) -> Pool | None:
        """None if this learner cannot be made to show it."""
        if isinstance(learner := self.population.learner, ThresholdLearner):
            with suppress(InputError):
                learner = tuned(learner, [supposed], self.design, self.seed)
                return simulate_pool(self.design, learner, self.seed)
        return None

    @property
    def _alpha(self) -> str:
        return f"{self.experiments.goal.alpha:g}"
