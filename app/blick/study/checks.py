"""Mistakes that show only when a study's settings are set beside its objects."""

from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches

from blick.study.definition import Study
from blick.study.example_sets import ExampleSet, derived_sets, main_and_further_sets, matching
from blick.study.settings import Factors

MAX_OBJECTS = 500
SPOKEN_PROMPTS = ("teach-ready", "finished-child")
WORD_PROMPTS = ("teach-first", "teach-again", "teach-last", "ask-question", "choose-question")
# The columns of participants.csv that blick fills in itself.
RESERVED_COLUMNS = (
    *("participant", "study", "version", "slot", "status", "exclusion_reason", "surplus"),
    *("simulated", "flags", "started_utc", "finished_utc", "duration_s", "steps_saved"),
    *("steps_total", "screen_width", "screen_height", "touch", "person"),
    *Factors.model_fields,
)


def design_problems(study: Study) -> Iterator[str]:
    settings = study.settings
    columns = [question.name for question in settings.questions]
    columns += settings.recruitment.keep_parameters
    for name, uses in Counter(name.lower() for name in columns).items():
        if uses > 1 or name in RESERVED_COLUMNS:
            yield f"study.toml, questions: the column name {name} is taken; choose another"
    for word, uses in Counter(forms[0].casefold() for forms in settings.words).items():
        if uses > 1:
            yield f"study.toml, words: {word} is listed twice"
    yield from _recording_problems(study)
    if settings.task == "pictures":
        yield from _picture_problems(study)
        return
    yield from _word_problems(study, len(study.passages))
    for table in ("factors", "trials", "ratings"):
        if getattr(settings, table).model_dump(exclude_defaults=True):
            yield f'study.toml, {table}: these settings do not apply to task = "sentences"'


def _recording_problems(study: Study) -> Iterator[str]:
    """A recording that is never played would leave its prompt to the browser's voice, unnoticed."""
    known = [*SPOKEN_PROMPTS, *(f"page-{page}" for page in study.pages)]
    known += [f"{prompt}-{word}" for prompt in WORD_PROMPTS for word, *_ in study.settings.words]
    for name in study.recordings:
        if name not in known:
            closest = get_close_matches(name, known, n=1, cutoff=0)[0]
            yield f"recordings/{name}: no prompt has this name; did you mean {closest}?"


def _word_problems(study: Study, needed: int) -> Iterator[str]:
    if (given := len(study.settings.words)) < needed:
        yield f"study.toml, words: too few words: the trials need {needed}, and {given} are listed"


def _picture_problems(study: Study) -> Iterator[str]:
    trials, factors = study.settings.trials, study.settings.factors
    if len(study.names_in("test")) < 2:
        yield "objects.csv, set: at least two objects must be in the test set"
    if trials.response == "yes-no" and "learner" in factors.sampling:
        yield 'study.toml, factors.sampling: "learner" needs trials.response = "grid"'
    if problems := list(_listed_problems(study)):
        yield from problems
        return
    main, further = main_and_further_sets(study)
    if not main:
        yield (
            "objects.csv: there are no trials: give training objects a superordinate category, "
            "or list example sets under trials.listed in study.toml"
        )
        return
    for short in derived_sets(study) if trials.derived else []:
        if 1 < len(short.examples) < trials.examples:
            yield (
                f"study.toml, trials.examples: {trials.examples} are needed, but {short.domain} "
                f"has only {len(short.examples)} training objects for its {short.kind} set "
                f"({', '.join(short.examples)}); add some to objects.csv, or ask for fewer"
            )
    yield from _factor_problems(study, main)
    yield from _word_problems(study, _words_needed(factors, main) + len(further))
    if trials.response == "yes-no":
        yield from _yes_no_problems(study, main + further)


def _listed_problems(study: Study) -> Iterator[str]:
    for number, examples in enumerate(study.settings.trials.listed, 1):
        where = f"study.toml, trials.listed, set {number}"
        if len(set(examples)) < len(examples):
            yield f"{where}: an example is listed twice"
        for name in examples:
            if name not in study.objects:
                yield f"{where}: {name} is not in objects.csv"


def _factor_problems(study: Study, main: list[ExampleSet]) -> Iterator[str]:
    factors, kinds = study.settings.factors, {example_set.kind for example_set in main}
    lacking = {
        'order: "three-first" needs a subordinate example set': (
            "three-first" in factors.order and "subordinate" not in kinds
        ),
        'example_sets: "one" needs a set of one example': (
            "one" in factors.example_sets and "one" not in kinds
        ),
        'example_sets: "three" needs a set of several examples': (
            "three" in factors.example_sets and kinds == {"one"}
        ),
    }
    yield from (f"study.toml, factors.{need}" for need, found in lacking.items() if found)


def _words_needed(factors: Factors, main: list[ExampleSet]) -> int:
    def needed(chosen: str, labels: str) -> int:
        if chosen == "three":
            return len({each.domain for each in main if each.kind != "one"})
        sets = [each for each in main if chosen == "all" or each.kind == "one"]
        return len({each.word_key(labels) or number for number, each in enumerate(sets)})

    return max(needed(c, labels) for c in factors.example_sets for labels in factors.labels)


def _yes_no_problems(study: Study, sets: list[ExampleSet]) -> Iterator[str]:
    wanted: dict[str, int] = dict(study.settings.trials.yes_no)
    if not any(wanted.values()):
        yield "study.toml, trials.yes_no: there are no questions"
    for first in dict.fromkeys(each.examples[0] for each in sets):
        for level, count in wanted.items():
            if (found := len(matching(study, study.names_in("test"), level, first))) < count:
                yield (
                    f"study.toml, trials.yes_no.{level}: {count} questions are wanted, "
                    f"but only {found} test objects match {first} at that level"
                )
