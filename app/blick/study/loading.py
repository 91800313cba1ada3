"""Reading a study folder, and naming every mistake in it at once."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePath
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from blick.study.checks import MAX_OBJECTS, design_problems
from blick.study.definition import Study
from blick.study.folders import PICTURE_PAGES, SETTINGS_FILE, StudyFolder, find_study
from blick.study.media import Asset, read_picture, read_recording
from blick.study.pages import read_page
from blick.study.passages import read_passages
from blick.study.settings import Settings
from blick.study.texts import read_texts, read_toml, unknown_key
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.taxonomy import Item, read_objects

Result = TypeVar("Result")
OBJECTS_FILE = "objects.csv"
PAGES = ("consent", "story", "debrief")


@dataclass(frozen=True)
class LoadedStudy:
    study: Study
    assets: dict[str, bytes]


@dataclass
class _Reading:
    folder: StudyFolder
    problems: list[str] = field(default_factory=list)
    assets: dict[str, bytes] = field(default_factory=dict)

    def attempt(self, read: Callable[[], Result], where: str = "") -> Result | None:
        try:
            return read()
        except InputError as error:
            self.problems += [where + line for line in str(error).splitlines()]
            return None

    def asset(self, read: Callable[[], Asset], where: str = "") -> str:
        asset = self.attempt(read, where)
        if asset is None:
            return ""
        self.assets[asset.name] = asset.data
        return asset.name

    def page(self, name: str) -> str:
        page = self.attempt(partial(read_page, self.folder, name))
        self.assets |= {asset.name: asset.data for asset in (page.assets if page else [])}
        return page.html if page else ""


def load_study(name_or_path: str) -> LoadedStudy:
    """Read a built-in study or a study folder. Raises InputError with every mistake found."""
    folder = find_study(name_or_path)
    reading = _Reading(folder)
    given = reading.attempt(lambda: read_toml(folder, SETTINGS_FILE))
    settings = None if given is None else reading.attempt(lambda: _validate(given))
    # With faulty settings the other files are still read, on what the settings seem to say.
    seeming = settings or Settings(title="?", words=[])
    sentences = settings.task == "sentences" if settings else bool(folder.table("items"))
    parts: dict[str, Any] = {
        "texts": reading.attempt(lambda: read_texts(folder, seeming.language)) or {},
        "pages": {
            page: reading.page(page) for page in (PAGES if sentences else PAGES + PICTURE_PAGES)
        },
        "recordings": {
            PurePath(relative).stem: reading.asset(partial(read_recording, folder, relative))
            for relative in folder.listing("recordings/*")
        },
    }
    if puppet := seeming.presentation.puppet:
        where = f"{SETTINGS_FILE}, presentation.puppet: "
        parts["puppet"] = reading.asset(lambda: read_picture(folder, puppet), where)
    if sentences:
        needed = max(settings.sentences.counts) if settings else 1
        content: object = reading.attempt(lambda: read_passages(folder, needed))
        parts["passages"] = content or {}
    else:
        content = parts["objects"] = reading.attempt(lambda: _read_objects(folder)) or {}
        parts["pictures"] = _read_pictures(reading, parts["objects"])
    study = Study(name=folder.name, settings=seeming, **parts)
    if settings and content:
        reading.problems += design_problems(study)
    if reading.problems:
        count = f"{len(reading.problems)} mistake" + "s" * (len(reading.problems) > 1)
        raise InputError("\n  ".join([f"The study {name_or_path} has {count}:", *reading.problems]))
    return LoadedStudy(study, reading.assets)


def _read_objects(folder: StudyFolder) -> dict[str, Item]:
    file = folder.table("objects") or OBJECTS_FILE
    objects = read_objects(folder.read(file), file)
    if not 0 < len(objects) <= MAX_OBJECTS:
        raise InputError(f"{OBJECTS_FILE}: a study has 1 to {MAX_OBJECTS} objects")
    return objects


def _read_pictures(reading: _Reading, objects: dict[str, Item]) -> dict[str, str]:
    def read(item: Item) -> Asset:
        if not item.image:
            raise InputError("no picture is named")
        return read_picture(reading.folder, item.image)

    # Pillow decodes outside the interpreter lock, and a camera's files are large.
    with ThreadPoolExecutor(4) as pool:
        pending = {name: pool.submit(read, item) for name, item in objects.items()}
        return {
            name: reading.asset(picture.result, f"{OBJECTS_FILE}, image of {name}: ")
            for name, picture in pending.items()
        }


def _validate(given: dict[str, Any]) -> Settings:
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        raise InputError("\n".join(map(_explain, error.errors()))) from error


def _explain(error: ErrorDetails) -> str:
    location = error["loc"]
    parts = [f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location]
    if location[0] == "factors":
        parts = parts[:2]
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        message = unknown_key(str(location[-1]), _keys_at(location[:-1]))
    elif error["type"] not in ("missing", "value_error"):
        message += f", not {error['input']!r:.60}"
    return f"{SETTINGS_FILE}, {''.join(parts)[1:]}: {message}"


def _keys_at(location: tuple[int | str, ...]) -> list[str]:
    model: Any = Settings
    for part in location:
        model = get_args(model)[0] if isinstance(part, int) else model.model_fields[part].annotation
    section: type[BaseModel] = model
    return list(section.model_fields)
