"""Reading `conditions/FACTOR/LEVEL/`: the texts and settings in which a level differs."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any

from blick.study.definition import Differences, Study, laid_over
from blick.study.factors import BUILT_IN_FACTORS
from blick.study.folders import SETTINGS_FILE
from blick.study.problems import Problem, did_you_mean
from blick.study.reader import Reader
from blick.study.recordings import under_their_prompts
from blick.study.settings_file import validated
from blick.study.texts import TEXTS_FILE, read_texts, read_toml
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.tables import folded

# These are needed before a participant has a condition, or are about the study as a whole.
SAME_FOR_ALL = (
    *("title", "language", "direction", "task", "factors", "recruitment", "exclude"),
    *("presentation.shared_device", "presentation.for_children"),
)
_NO_EFFECT = (
    "this file has no effect. A level's folder holds study.toml, texts.toml, recordings, the "
    "puppet, and pages other than consent. For other trials or objects, use the factor's column "
    "of trials.csv"
)


def read_conditions(reader: Reader, study: Study) -> dict[str, dict[str, Differences]]:
    conditions: dict[str, dict[str, Differences]] = {}
    factors: dict[str, list[str]] = dict(study.settings.factors)
    directories = {"/".join(path.split("/")[:3]) for path in reader.folder.listing("conditions/**")}
    for directory in sorted(directories):
        if found := reader.attempt(partial(_level_of, directory, factors)):
            factor, level = found
            changes = _read_level(reader, directory, study)
            if level in factors[factor] and changes != Differences():
                conditions.setdefault(factor, {})[level] = changes
    reader.problems.extend(_clashes(conditions))
    return conditions


def _level_of(directory: str, factors: Mapping[str, list[str]]) -> tuple[str, str]:
    _, factor, level = [*map(folded, directory.split("/")), ""][:3]
    if factor not in factors:
        hint = did_you_mean(factor, factors)
        raise InputError(f"{directory}: {SETTINGS_FILE} has no factor called {factor}{hint}")
    levels = BUILT_IN_FACTORS[factor].phrases if factor in BUILT_IN_FACTORS else factors[factor]
    for known in levels:
        if folded(known) == level:
            return factor, known
    raise InputError(f"{directory}: this must be a folder named after a level: {', '.join(levels)}")


def _read_level(reader: Reader, directory: str, study: Study) -> Differences:
    level, folder = reader.within(directory), reader.folder
    given: dict[str, Any] = {}
    texts: dict[str, Any] = {}
    settings = study.settings
    if folder.find(f"{directory}/{SETTINGS_FILE}"):
        given = level.attempt(lambda: read_toml(level.folder, SETTINGS_FILE)) or {}
        for key in SAME_FOR_ALL:
            if any(f"{path}.".startswith(f"{key}.") for path in _paths(given)):
                level.problems.append(
                    Problem(SETTINGS_FILE, key, "this cannot differ by condition")
                )
        merged = laid_over(settings.model_dump(), given)
        settings = level.attempt(partial(validated, merged)) or settings
        given = {} if level.problems else given
    # Read as English, which may leave texts out: the rest come from the study's own file.
    if folder.find(f"{directory}/{TEXTS_FILE}") and level.attempt(
        lambda: read_texts(level.folder, "en")
    ):
        texts = read_toml(level.folder, TEXTS_FILE)
    pages = {name: level.page(name) for name in study.pages if name.isalpha() and name != "consent"}
    puppet = level.picture(settings.presentation.puppet, "presentation.puppet")
    pages |= level.block_pages(study.trials)
    seen = study.model_copy(update={"settings": settings, "pages": study.pages | pages})
    changes = Differences(
        settings=given,
        texts=texts,
        pages=_new(pages, study.pages),
        recordings=_new(under_their_prompts(level.recordings(), seen), study.recordings),
        puppet=None if puppet == (study.puppet or "") else puppet,
    )
    for problem in level.problems:
        file = folder.find(f"{directory}/{problem.file}")
        reader.problems.append(replace(problem, file=file or problem.file))
    return changes


def unused_files(reader: Reader) -> Iterator[Problem]:
    """Once all else is read without a mistake: files that seem to take part, and do not."""
    folder = reader.folder
    for path in folder.listing("conditions/**"):
        if path not in folder.used:
            yield Problem(path, "", _NO_EFFECT)
    for path in folder.listing("texts/blocks/**"):
        if path not in folder.used and folded(path).endswith(".md"):
            yield Problem(path, "", "no block of trials.csv has this name")


def _new(found: Mapping[str, str], usual: Mapping[str, str]) -> dict[str, str]:
    return {name: content for name, content in found.items() if content != usual.get(name)}


def _paths(table: Mapping[str, Any], depth: int = 3) -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, dict) and value and depth > 1:
            yield from (f"{key}.{path}" for path in _paths(value, depth - 1))
        else:
            yield key


def _clashes(conditions: Mapping[str, Mapping[str, Differences]]) -> Iterator[Problem]:
    """Two factors that change the same thing: one of them would be lost in some cells."""

    def changed(level: Differences) -> set[str]:
        names = {*_paths(level.settings), *_paths(level.texts, depth=2), *level.recordings}
        names |= {f"the page {page}" for page in level.pages}
        return names if level.puppet is None else names | {"presentation.puppet"}

    by_factor = {
        factor: {name for level in levels.values() for name in changed(level)}
        for factor, levels in conditions.items()
    }
    for one, other in combinations(by_factor, 2):
        for name in sorted(by_factor[one] & by_factor[other]):
            message = f"{one} changes {name} too. Make one factor with a level for each combination"
            yield Problem(f"conditions/{other}", "", message)
