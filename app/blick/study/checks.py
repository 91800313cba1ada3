"""Mistakes that show only when a study's settings are set beside its objects and trials."""

import re
from collections import Counter
from collections.abc import Iterator
from math import prod

from blick.study.cells import MAX_CELLS, acting_factors, cells, rows_for, variants
from blick.study.column_checks import column_faults
from blick.study.definition import Study
from blick.study.derived_checks import derived_faults, listed_faults, object_problems
from blick.study.factors import BUILT_IN_FACTORS
from blick.study.folders import SETTINGS_FILE
from blick.study.problems import Faults, Problem, did_you_mean
from blick.study.recordings import recording_names, unrecordable_prompts
from blick.study.reserved import CHECK_COLUMNS, TRIAL_COLUMNS
from blick.study.trial_table import COLUMNS, TRIALS_FILE, TrialRow, block_pages
from blick_analysis.formats.tables import folded


def unrunnable_problems(study: Study) -> list[Problem]:
    """What keeps the cells and their trials from being worked out, and so from being checked."""
    faults = []
    if (total := prod(len(levels) for _, levels in study.settings.factors)) > MAX_CELLS:
        faults.append(("factors", f"they cross to {total:,} conditions; the limit is {MAX_CELLS}"))
    folders = ({factor: level} for factor, levels in study.conditions.items() for level in levels)
    for seen in (study, *map(study.at, folders)) if study.objects else ():
        faults += listed_faults(seen)
    return [Problem(SETTINGS_FILE, *fault) for fault in faults]


def design_problems(study: Study) -> Iterator[Problem]:
    faults = [*_factor_faults(study), *column_faults(study), *_cell_faults(study)]
    for seen in variants(study):
        faults += _word_faults(seen)
        if study.objects and not study.trials:
            faults += derived_faults(seen)
        yield from _recording_problems(seen)
        yield from object_problems(seen)
    yield from (Problem(SETTINGS_FILE, *fault) for fault in faults)
    yield from _unseen_pages(study)


def _unseen_pages(study: Study) -> Iterator[Problem]:
    """A manipulation that stands on a page which its participants never see would be lost."""
    blocks = block_pages(study.trials)
    for factor, levels in study.conditions.items():
        for level, changes in levels.items():
            at_level = (each for each in cells(study) if each.get(factor) == level)
            seen = {page for each in at_level for page in _pages_seen(study, each, blocks)}
            for page in sorted(changes.pages.keys() - seen):
                name = next((f"blocks/{block}" for block in blocks if blocks[block] == page), page)
                fault = "nobody at this level is shown this page; everyone sees texts/story.md"
                yield Problem(f"conditions/{factor}/{level}/texts/{name}.md", "", fault)


def _pages_seen(study: Study, conditions: dict[str, str], blocks: dict[str, str]) -> set[str]:
    settings, rows = study.at(conditions).settings.trials, rows_for(study, conditions)
    shown = {
        "familiarization": settings.familiarization,
        "trials": any(row.answered_by(settings) == "grid" for row in rows),
        **dict.fromkeys(("ratings", "break"), conditions.get("ratings") != "nobody"),
    }
    pages = {"story", "debrief", *(blocks.get(block, "") for block in block_pages(rows))}
    return pages | {page for page in shown if shown[page]}


def _factor_faults(study: Study) -> Faults:
    factors, acting = study.settings.factors, acting_factors(study)
    if study.passages:
        for table in ("trials", "ratings"):
            if getattr(study.settings, table).model_dump(exclude_defaults=True):
                yield table, 'these settings do not apply to task = "sentences"'
    for name, factor in BUILT_IN_FACTORS.items():
        if name not in acting and getattr(factors, name) != factor.default:
            way = f", unless {TRIALS_FILE} has a column of that name" * bool(study.trials)
            yield f"factors.{name}", f"this acts on {factor.reach}, and the study has none{way}"
    acted_on = {*study.conditions, *(factor for row in study.trials for factor in row.levels)}
    for name in factors.of_the_lab():
        if not re.fullmatch("[a-z][a-z0-9_]{0,39}", name):
            fault = "a factor's name is a small letter, then small letters, digits and _"
            yield f"factors.{name}", fault + did_you_mean(name.lower(), BUILT_IN_FACTORS)
        elif name == "target_shown":
            yield f"factors.{name}", 'write target_shown = "balanced" under [trials] instead'
        elif name in (*COLUMNS, *TRIAL_COLUMNS, *CHECK_COLUMNS):
            yield f"factors.{name}", "this name is taken by a column; choose another"
        elif name not in acted_on:
            hint = did_you_mean(name, BUILT_IN_FACTORS)
            yield (
                f"factors.{name}",
                f"unknown key{hint}"
                if hint
                else "this factor changes nothing yet: give its levels their own rows of "
                f"{TRIALS_FILE}, or their own texts or settings (conditions/{name}/LEVEL/)",
            )


def _cell_faults(study: Study) -> Faults:
    """What some participant would lack."""
    worst = (0, 0, 0)
    for conditions in cells(study):
        seen, rows = study.at(conditions), rows_for(study, conditions)
        needed, given = len(seen.passages) + _words_needed(rows), len(seen.settings.words)
        worst = max(worst, (needed - given, needed, given))
        if study.trials and not rows:
            crossed = [name for name in conditions if any(name in r.levels for r in study.trials)]
            levels = " and ".join(f"{name} = {conditions[name]}" for name in crossed)
            yield "factors", f"no row of {TRIALS_FILE} is for those with {levels}"
    if worst[0] > 0:
        yield "words", f"too few words: the trials need {worst[1]}, and {worst[2]} are listed"


def _words_needed(rows: list[TrialRow]) -> int:
    keys = {key for n, row in enumerate(rows) if not row.one_of for key in row.word_keys(n)}
    rotating: Counter[str] = Counter()
    for place, row in enumerate(rows):
        if row.one_of:
            rotating[row.one_of] = max(rotating[row.one_of], len({*row.word_keys(place)} - keys))
    return len(keys) + rotating.total()


def _word_faults(study: Study) -> Faults:
    for word, uses in Counter(forms[0].casefold() for forms in study.settings.words).items():
        if uses > 1:
            yield "words", f"{word} is listed twice"


def _recording_problems(study: Study) -> Iterator[Problem]:
    """A recording that is never played would leave its prompt to the browser's voice, unnoticed."""
    known = recording_names(study) if study.recordings else []
    for name in sorted(study.recordings.keys() - set(known)):
        fault = f"no prompt has this name{did_you_mean(folded(name), known, cutoff=0)}"
        if (prompt := "-".join(folded(name).split("-")[:2])) in unrecordable_prompts(study):
            fault = f"{prompt} says two words, which each participant draws, so no recording fits"
        yield Problem(f"recordings/{name}", "", fault)
