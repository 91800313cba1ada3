"""One list of objects and items for all the versions of a study.

What changed between versions gets a new name, so that old answers keep their meaning. What only
seems to have changed, such as a category's name or a comment in a drawing, does not.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import PurePath

from blick.study.definition import Passage, Study
from blick.study.stored_pictures import look, publishable
from blick_analysis.formats.taxonomy import LEVELS, Item, mistakes_in, unversioned

PICTURES = "pictures/"
_IN_A_PAGE = re.compile(r'(?<=<img src=")\.\./assets/([\w.]+)')

Objects = dict[str, Item]


def page_for_export(html: str) -> str:
    return _IN_A_PAGE.sub(rf"{PICTURES}\1", html)


class Materials:
    def __init__(
        self, versions: Mapping[int, Study], read_asset: Callable[[str], bytes | None]
    ) -> None:
        self.objects: Objects = {}
        self.passages: dict[str, Passage] = {}
        # For each version, the exported name of each of its objects or items.
        self.names: dict[int, dict[str, str]] = {}
        self._stored = cache(lambda asset: read_asset(asset) or b"")
        self._first_alike: dict[str, str] = {}
        # The asset behind each picture's path.
        self._assets: dict[str, str] = {}
        self._category_marks = [""]
        for number, objects in _with_latest_categories(versions).items():
            study, mark = versions[number], f"@v{number}"
            self.names[number] = self._add_objects(study, objects, mark)
            self.names[number] |= self._add_passages(study, mark)
            self._assets |= {PICTURES + asset: asset for asset in _other_pictures(study)}

    def pictures(self) -> Iterator[tuple[str, bytes]]:
        for path, asset in self._assets.items():
            yield path, publishable(asset, self._stored(asset))

    def _add_objects(self, study: Study, objects: Objects, mark: str) -> dict[str, str]:
        assets = {name: self._earliest(study.pictures[name]) for name in objects}
        tried = (self._merged(objects, assets, mark, each) for each in self._category_marks)
        fitting = [each for each in tried if not any(mistakes_in(self.objects | _by_name(each)))]
        if not fitting:
            # The taxonomy contradicts all earlier ones, so it stands beside them.
            self._category_marks.append(mark)
            fitting = [self._merged(objects, assets, mark, mark)]
        merged = min(fitting, key=lambda each: len(_by_name(each).keys() - self.objects.keys()))
        for name in objects:
            self.objects[merged[name].name] = merged[name]
            self._assets[merged[name].image] = assets[name]
        return {name: merged[name].name for name in objects}

    def _earliest(self, asset: str) -> str:
        """The first asset that looked the same to participants."""
        return self._first_alike.setdefault(look(asset, self._stored(asset)), asset)

    def _merged(
        self, objects: Objects, assets: Mapping[str, str], mark: str, category_mark: str
    ) -> Objects:
        known = {(unversioned(n), replace(item, name="")): n for n, item in self.objects.items()}
        merged: Objects = {}
        for name, item in sorted(objects.items(), key=lambda entry: bool(entry[1].rated_as)):
            asset = PurePath(assets[name])
            slug = re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("-")[:60] or "object"
            meaning = replace(
                item,
                name="",
                rated_as=item.rated_as and merged[item.rated_as].name,
                image=f"{PICTURES}{slug}-{asset.stem[:8]}{asset.suffix}",
                **{at: item.category(at) and item.category(at) + category_mark for at in LEVELS},
            )
            new_name = name + mark * (name in self.objects)
            merged[name] = replace(meaning, name=known.get((unversioned(name), meaning), new_name))
        return merged

    def _add_passages(self, study: Study, mark: str) -> dict[str, str]:
        names = {}
        for name, passage in study.passages.items():
            same = (k for k, known in self.passages.items() if known == passage and _is(k, name))
            names[name] = next(same, name + mark * (name in self.passages))
            self.passages[names[name]] = passage
        return names


def _is(exported: str, name: str) -> bool:
    return exported == name or unversioned(exported) == name


def _by_name(objects: Objects) -> Objects:
    return {item.name: item for item in objects.values()}


def _other_pictures(study: Study) -> list[str]:
    """Those of the questions and the pages."""
    levels = [changes for folders in study.conditions.values() for changes in folders.values()]
    pages = "".join([*study.pages.values(), *(html for c in levels for html in c.pages.values())])
    in_questions = [asset for name, asset in study.pictures.items() if name not in study.objects]
    return in_questions + _IN_A_PAGE.findall(pages)


def _with_latest_categories(versions: Mapping[int, Study]) -> dict[int, Objects]:
    """Each version's objects, with a category that was only renamed under its latest name."""
    renamed: dict[int, Objects] = {}
    later: Objects = {}
    for number in sorted(versions, reverse=True):
        objects = versions[number].objects
        names = {level: _later_names(objects, later, level) for level in LEVELS}
        later = renamed[number] = {
            name: replace(item, **{at: names[at].get(item.category(at), "") for at in LEVELS})
            for name, item in objects.items()
        }
    return dict(reversed(renamed.items()))


def _later_names(objects: Objects, later: Objects, level: str) -> dict[str, str]:
    def members(version: Objects) -> dict[str, frozenset[str]]:
        found: dict[str, set[str]] = {}
        for name in objects.keys() & later.keys():
            found.setdefault(version[name].category(level), set()).add(name)
        return {label: frozenset(names) for label, names in found.items() if label}

    unchanged = {label: label for item in objects.values() if (label := item.category(level))}
    by_members = {names: label for label, names in members(later).items()}
    new = unchanged | {
        label: by_members.get(names, label) for label, names in members(objects).items()
    }
    # Two categories must not become one.
    return new if len(set(new.values())) == len(new) else unchanged
