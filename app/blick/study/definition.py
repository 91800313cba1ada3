"""All that a study folder means, as it is stored with each version."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from pydantic import BaseModel, ConfigDict

from blick.study.memory import per_study
from blick.study.settings import Settings
from blick.study.trial_table import TrialRow
from blick_analysis.formats.taxonomy import Item

Texts = dict[str, dict[str, str | dict[str, str]]]


class Passage(BaseModel):
    """An item of a sentences study."""

    model_config = ConfigDict(frozen=True)

    sentences: tuple[str, ...]
    probes: tuple[str, ...]
    author: str


class Differences(BaseModel):
    """What `conditions/FACTOR/LEVEL/` changes for the participants at that level."""

    model_config = ConfigDict(frozen=True)

    settings: dict[str, Any] = {}
    texts: Texts = {}
    pages: dict[str, str] = {}
    recordings: dict[str, str] = {}
    puppet: str | None = None


class Study(BaseModel):
    """Each version is stored as this model's JSON."""

    model_config = ConfigDict(frozen=True)

    name: str
    settings: Settings
    texts: Texts
    pages: dict[str, str]
    objects: dict[str, Item] = {}
    passages: dict[str, Passage] = {}
    # Values are asset names: a digest of the lab's file and the suffix of what is served.
    pictures: dict[str, str] = {}
    recordings: dict[str, str] = {}
    puppet: str | None = None
    # The lab's own table. Without one, `blick.study.derived` makes the rows.
    trials: tuple[TrialRow, ...] = ()
    # By factor and level.
    conditions: dict[str, dict[str, Differences]] = {}
    # Where only the first few rate: what each object's picture looks like, whatever its file.
    looks: dict[str, str] = {}

    def digest(self) -> str:
        # Without defaults, so that a setting added by a later blick makes no new version.
        stored = self.model_dump_json(exclude_defaults=True, exclude={"looks"})
        return sha256(stored.encode()).hexdigest()

    def names_in(self, object_set: str) -> list[str]:
        return [name for name, item in self.objects.items() if item.set == object_set]

    def at(self, conditions: Mapping[str, str]) -> "Study":
        """The study as a participant in these conditions has it."""
        levels = tuple(
            (factor, conditions[factor])
            for factor, folders in self.conditions.items()
            if conditions.get(factor) in folders
        )
        return _with_differences(self, levels) if levels else self


def question_picture(path: str) -> str:
    """Its name in `Study.pictures`. No object's name can hold a bar."""
    return f"|{path}"


def laid_over(base: Mapping[str, Any], changes: Mapping[str, Any], depth: int = 3) -> Any:
    """Tables are merged down to this depth. Anything else is replaced whole."""
    merged = dict(base)
    for key, change in changes.items():
        inner = depth > 1 and isinstance(change, dict) and isinstance(base.get(key), dict)
        merged[key] = laid_over(base[key], change, depth - 1) if inner else change
    return merged


@per_study
def _with_differences(study: Study, levels: tuple[tuple[str, str], ...]) -> Study:
    for changes in [study.conditions[factor][level] for factor, level in levels]:
        settings = laid_over(study.settings.model_dump(), changes.settings)
        study = study.model_copy(
            update={
                "settings": Settings.model_validate(settings),
                "texts": laid_over(study.texts, changes.texts, depth=2),
                "pages": study.pages | changes.pages,
                "recordings": study.recordings | changes.recordings,
                "conditions": {},
                "puppet": study.puppet if changes.puppet is None else changes.puppet or None,
            }
        )
    return study
