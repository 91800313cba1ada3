"""What a study may mean, but is more often a slip."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from blick.study.cells import acting_factors, cells, rows_for
from blick.study.definition import Study
from blick.study.derived import main_and_further_sets, matching
from blick.study.folders import SETTINGS_FILE
from blick.study.media import same_pictures
from blick.study.problems import Problem, did_you_mean
from blick.study.translation import untranslated
from blick.study.trial_table import TRIALS_FILE, block_pages
from blick_analysis.formats.taxonomy import LEVELS
from blick_analysis.formats.wording import listing

# Each with its file and its place in that file.
_Queries = Iterator[tuple[str, str, str]]


def queries(study: Study) -> list[Problem]:
    found = [*_about_objects(study), *_about_the_table(study), *untranslated(study)]
    # A block's page goes by a number that the lab never chose.
    blocks = {page: f"blocks/{block}" for block, page in block_pages(study.trials).items()}
    as_named = partial(re.sub, r"block-\d+(?=\.md$)", lambda page: blocks[page[0]])
    return [Problem(as_named(file), place, text, "query") for file, place, text in found]


def _about_objects(study: Study) -> _Queries:
    # A table chooses its own trials, and may well have a category of one.
    for level in () if study.trials else LEVELS:
        uses = Counter(item.category(level) for item in study.objects.values())
        shared = [label for label, count in uses.items() if label and count > 1]
        for name, item in study.objects.items():
            if (label := item.category(level)) and uses[label] == 1:
                hint = did_you_mean(label, shared) or "."
                yield "objects.csv", f"{level} of {name}", f"no other object is in {label}{hint}"
    placed = {name for name, item in study.objects.items() if any(map(item.category, LEVELS))}
    for name in study.names_in("test") if placed and not study.trials else ():
        if name not in placed:
            text = "this test object is in no category, so it counts as unrelated to every example."
            yield "objects.csv", f"superordinate of {name}", text
    for first, *others in same_pictures({name: study.pictures[name] for name in study.objects}):
        yield "objects.csv", f"image of {first}", f"the same picture serves {listing(others)}."
    main = [] if study.trials else main_and_further_sets(study)[0]
    for first in dict.fromkeys(each.examples[0] for each in main):
        for level in LEVELS:
            if not matching(study, study.names_in("test"), level, first):
                needs = ", which the suspicious-coincidence effect needs" * (level == "basic")
                text = f"no test object matches {first} at just the {level} level{needs}."
                yield "objects.csv", "", text


def _about_the_table(study: Study) -> _Queries:
    if not study.trials:
        return
    dealt = {id(row) for conditions in cells(study) for row in rows_for(study, conditions)}
    for factor, levels in acting_factors(study).items():
        lost = (row for row in study.trials if id(row) not in dealt and factor in row.levels)
        for level in sorted({level for row in lost for level in row.levels[factor]} - set(levels)):
            yield (
                TRIALS_FILE,
                factor,
                f"nobody gets the rows for {level}: it is not under [factors].",
            )
    changed = study.settings.trials.model_dump(exclude_defaults=True)
    for key, column in (("yes_no", "objects"), ("single_labellings", "labellings")):
        if changed.get(key):
            instead = f"with a {TRIALS_FILE} this does nothing: its column {column} says it."
            yield SETTINGS_FILE, f"trials.{key}", instead
    teaches = any(row.candidates or len(set(row.examples)) > 1 for row in study.trials)
    if "learner" in study.settings.factors.sampling and not teaches:
        yield SETTINGS_FILE, "factors.sampling", "no row leaves a learner anything to pick."
