"""What tells one design of a study from another, so that slots are balanced within each."""

import json
from collections.abc import Iterable
from hashlib import sha256

from blick.schedule.arrangement import blocks_for
from blick.study.cells import cells
from blick.study.definition import Study
from blick.study.memory import per_study
from blick.study.trial_table import TrialRow
from blick_analysis.formats.evidence import EVIDENCE_COLUMNS

_SHAPE_OF_A_TRIAL = {
    *EVIDENCE_COLUMNS,
    "objects",
    "drawn",
    "candidates",
    "target_shown",
    "conditions",
}


def same_design(one: Study, other: Study) -> bool:
    """Whether the slots of two versions mean the same.

    Texts, words, questions, recruitment and the names of categories and blocks play no part.
    """
    if _key(one) != _key(other):
        return False
    # Once the first few have rated, only a new design gets a redrawn object rated.
    rated_once = _rated(one) if "first" in one.settings.factors.ratings else []
    return all(_looks_the_same(name, one, other) for name in rated_once)


def _looks_the_same(name: str, one: Study, other: Study) -> bool:
    same_file = one.pictures[name] == other.pictures[name]
    return same_file or (name in one.looks and one.looks[name] == other.looks.get(name))


@per_study
def _key(study: Study) -> str:
    digest = sha256()
    for conditions in cells(study):
        seen = study.at(conditions)
        parts = (conditions, _trials(seen, conditions), _ratings(seen, conditions.get("ratings")))
        digest.update(json.dumps([*parts, _passages(seen)]).encode())
    return digest.hexdigest()[:16]


def _trials(study: Study, conditions: dict[str, str]) -> object:
    settings, blocks = study.settings.trials, blocks_for(study, conditions)

    def shapes(rows: list[TrialRow]) -> list[object]:
        return [row.model_dump(include=_SHAPE_OF_A_TRIAL, exclude_defaults=True) for row in rows]

    shaped = [[[shapes(rows) for rows in inner] for inner in block] for block in blocks]
    return shaped and (shaped, settings.order, settings.target_shown)


def _ratings(study: Study, who: str | None) -> object:
    if who in (None, "nobody"):
        return None
    settings, rated = study.settings.ratings, _rated(study)
    if who == "share":
        return rated, settings.seed, settings.pairs_each
    domains = _partition(study.objects[name].superordinate for name in rated)
    few = who == "first" and settings.first
    return rated, settings.seed, settings.cross_domain_parts, domains, few


def _rated(study: Study) -> list[str]:
    return sorted(name for name, item in study.objects.items() if not item.rated_as)


def _partition(labels: Iterable[str]) -> list[int]:
    numbers = {"": 0}
    return [numbers.setdefault(label, len(numbers)) for label in labels]


def _passages(study: Study) -> object:
    return list(study.passages), study.settings.sentences.counts
