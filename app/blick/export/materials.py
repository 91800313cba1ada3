"""One list of objects and items for all the versions of a study.

What changed between versions gets a new name, so that old answers keep their meaning.
"""

import re
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from blick.study.definition import Passage, Study
from blick_analysis.formats.taxonomy import LEVELS, Item, mistakes_in, unversioned


@dataclass
class Materials:
    objects: dict[str, Item] = field(default_factory=dict)
    passages: dict[str, Passage] = field(default_factory=dict)
    # The asset behind each path in the `image` column.
    pictures: dict[str, str] = field(default_factory=dict)
    # For each version, the exported name of each of its objects or items.
    names: dict[int, dict[str, str]] = field(default_factory=dict)

    def add(self, number: int, study: Study) -> None:
        mark = f"@v{number}"
        objects = self._merged(study, mark, category_mark="")
        if any(mistakes_in(self.objects | {item.name: item for item in objects.values()})):
            # The two taxonomies contradict each other, so they stand side by side.
            objects = self._merged(study, mark, category_mark=mark)
        names = self.names[number] = {name: objects[name].name for name in study.objects}
        for name in study.objects:
            self.objects[names[name]] = objects[name]
            self.pictures[objects[name].image] = study.pictures[name]
        for name, passage in study.passages.items():
            same = (k for k, known in self.passages.items() if known == passage and _is(k, name))
            names[name] = next(same, name + mark * (name in self.passages))
            self.passages[names[name]] = passage

    def _merged(self, study: Study, mark: str, category_mark: str) -> dict[str, Item]:
        known = {replace(item, name=""): name for name, item in self.objects.items()}
        merged: dict[str, Item] = {}
        for name, item in sorted(study.objects.items(), key=lambda entry: bool(entry[1].rated_as)):
            asset = PurePath(study.pictures[name])
            slug = re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("-")[:60] or "object"
            meaning = replace(
                item,
                name="",
                rated_as=item.rated_as and merged[item.rated_as].name,
                image=f"pictures/{slug}-{asset.stem[:8]}{asset.suffix}",
                **{at: item.category(at) and item.category(at) + category_mark for at in LEVELS},
            )
            earlier = known.get(meaning, "")
            new_name = earlier if _is(earlier, name) else name + mark * (name in self.objects)
            merged[name] = replace(meaning, name=new_name)
        return merged


def _is(exported: str, name: str) -> bool:
    return exported == name or unversioned(exported) == name
