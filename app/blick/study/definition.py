from hashlib import sha256

from pydantic import BaseModel, ConfigDict

from blick.study.settings import Settings
from blick_analysis.formats.taxonomy import Item

Texts = dict[str, dict[str, str | dict[str, str]]]


class Passage(BaseModel):
    """An item of a sentences study."""

    model_config = ConfigDict(frozen=True)

    sentences: tuple[str, ...]
    probes: tuple[str, ...]
    author: str


class Study(BaseModel):
    """All that a study folder means. Each version is stored as this model's JSON."""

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

    def digest(self) -> str:
        # Without defaults, so that a setting added by a later blick makes no new version.
        return sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()

    def names_in(self, object_set: str) -> list[str]:
        return [name for name, item in self.objects.items() if item.set == object_set]
