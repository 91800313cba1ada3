"""Which pairs one participant rates."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from random import Random

from blick.schedule.counterbalance import Assignment, shuffled
from blick.schedule.steps import Page, Rate, Step
from blick.study.definition import Study
from blick.study.memory import per_study

Pair = tuple[str, str]


def anyone_rates(study: Study) -> bool:
    return bool(study.objects) and study.settings.factors.ratings != ["nobody"]


@per_study
def all_pairs(study: Study) -> tuple[list[Pair], list[Pair], list[Pair]]:
    """Pairs within a domain, pairs across domains, and both, each in the order they are dealt."""
    rated = [
        (name, item.superordinate) for name, item in study.objects.items() if not item.rated_as
    ]
    return _decks(tuple(sorted(rated)), study.settings.ratings.seed)


# Versions of a study, and the forms that its conditions give it, mostly rate the same objects.
@lru_cache(maxsize=4)
def _decks(
    rated: tuple[tuple[str, str], ...], seed: int
) -> tuple[list[Pair], list[Pair], list[Pair]]:
    within: list[Pair] = []
    across: list[Pair] = []
    both = []
    for (a, domain_a), (b, domain_b) in shuffled(list(combinations(rated, 2)), Random(seed)):
        (within if domain_a and domain_a == domain_b else across).append((a, b))
        both.append((a, b))
    return within, across, both


def dealt_pairs(study: Study, assigned: Assignment) -> list[Pair]:
    settings, rank = study.settings.ratings, assigned.rater_rank
    who = assigned.conditions.get("ratings", "nobody")
    if who == "nobody" or (who == "first" and rank >= settings.first):
        return []
    within, across, both = all_pairs(study)
    if who == "share":
        count = min(settings.pairs_each, len(both))
        return [both[(rank * count + offset) % len(both)] for offset in range(count)]
    parts = settings.cross_domain_parts
    return within + across[rank % parts :: parts]


def rating_steps(study: Study, assigned: Assignment, rng: Random) -> Iterator[Step]:
    for done, (a, b) in enumerate(shuffled(dealt_pairs(study, assigned), rng)):
        if done % study.settings.ratings.break_every == 0:
            yield Page("break" if done else "ratings")
        yield Rate([a, b] if rng.getrandbits(1) else [b, a])
