"""The tests that `fit` would make on a pool of people, each with words for what it should find."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from blick_analysis.arrays import Floats
from blick_analysis.formats.tables import column_name
from blick_analysis.formats.wording import listing
from blick_analysis.planning.design import ONE, SEVERAL, Design
from blick_analysis.planning.places import Place
from blick_analysis.planning.pool import Pool, cohens_d
from blick_analysis.planning.power import EFFECT, Planned
from blick_analysis.stats.comparisons import crossings
from blick_analysis.stats.contrasts import crossed
from blick_analysis.stats.factors import factors_of
from blick_analysis.stats.terms import Comparison, Term

AFTER = {ONE: "after one example", SEVERAL: "after subordinate examples"}
_MOST_LEVELS_LISTED = 6


def coincidence_scores(pool: Pool, design: Design) -> Floats:
    """Each person's rates after subordinate examples and after one, as their only level."""
    rates = [pool.rates(Place().in_cell(kind, design)) for kind in (SEVERAL, ONE)]
    return np.column_stack(rates)[:, None]


def coincidence(scores: Floats) -> Planned:
    d = _coincidence_d(scores[:, 0])
    return Planned(EFFECT, "", "d is undefined" if np.isnan(d) else f"d = {d:z.2f}", d, scores)


def family_of(pool: Pool, design: Design, by: Sequence[str]) -> list[Planned]:
    """The main tests of `fit --by`, which are corrected together."""
    asked = list(map(column_name, by))
    trials = replace(pool.trials, conditions=pool.trials.conditions.filter(asked))
    declared = [{"name": name, "levels": list(v)} for name, v in design.factors.items()]
    people = pd.DataFrame({"participant": trials.participants})
    factors = factors_of(trials, people, asked, {"factors": declared}, only_asked=True)
    terms = [
        Term(crossing, trials, "choices", origin) for crossing, origin in crossings(factors, {})
    ]
    return [_planned(term, one) for term in terms for one in term.main]


def _planned(term: Term, one: Comparison) -> Planned:
    scores = np.ascontiguousarray(term.scores_of(one))  # People are drawn from it many times.
    levels = [estimate.level for estimate in one.estimates]
    names = [" with ".join(level) for level in levels]
    test = f"{term.name} {AFTER[one.kind]}" if one.kind in AFTER else term.name
    name = test if one.kind in AFTER else f"the effect's difference by {term.name}"

    def pairs() -> Iterator[Planned]:
        for pair in one.pairs:
            both = scores.take([names.index(level) for level in pair.levels], axis=1)
            against = " against ".join(pair.levels)
            size, d = _size(both, pair.levels)
            yield Planned(f"{test}, {against}", f"{name}, {against}", size, d, both, crossed(2))

    size, d = _size(scores, names)
    if term.covariate:
        slopes = (f"{100 * each.mean:+.2g}" for each in one.estimates)
        words = (" with ".join(filter(None, both)) for both in zip(slopes, names, strict=True))
        size, d = f"percentage points for each unit: {listing(words)}", np.nan
    contrast = crossed(*(len(set(each)) for each in zip(*levels, strict=True)))
    return Planned(test, name, size, d, scores, contrast, term.by_person, list(pairs()))


def _size(scores: Floats, names: Sequence[str]) -> tuple[str, float]:
    """The words, and d if there are two levels."""
    if scores.shape[-1] == 2:
        values = [_coincidence_d(scores[:, at]) for at in range(len(names))]
        words = [f"d = {d:z.2f} for {name}" for name, d in zip(names, values, strict=True)]
        d = values[0] - values[-1]
        pair = f"d differs by {d:z.2f}"
    else:
        rates = np.nanmean(scores[..., 0], axis=0)
        words = [f"{name} {rate:.0%}" for name, rate in zip(names, rates, strict=True)]
        d = cohens_d(scores[:, -1, 0], scores[:, 0, 0])
        pair = f"{', '.join(words)}, d = {d:z.2f}"
    return (pair, d) if len(names) == 2 else (listing(words, _MOST_LEVELS_LISTED), np.nan)


def _coincidence_d(parts: Floats) -> float:
    return cohens_d(parts[:, 1], parts[:, 0])
