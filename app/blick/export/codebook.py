"""Every exported column, with its type and meaning. The files' headers come from here."""

from collections.abc import Iterable, Iterator

from blick.participation.flags import FLAGS
from blick.schedule.steps import KINDS
from blick.schedule.steps.columns import PARTICIPANT, STEPS, STEPS_FILE, Column, Files
from blick.schedule.steps.probe import ITEM
from blick.schedule.steps.questionnaire import Question
from blick.study.cells import has_checks, variants
from blick.study.definition import Study
from blick.study.factors import BUILT_IN_FACTORS, describe_factor

PARTICIPANTS_FILE, OBJECTS_FILE, ITEMS_FILE = "participants.csv", "objects.csv", "items.csv"
ESCAPING = (
    "Text that a spreadsheet would run as a formula (it starts with = + - @, a tab or a line "
    "break, after any apostrophes) has one apostrophe put before it. Remove that one to undo it."
)

PARTICIPANTS = (
    PARTICIPANT,
    Column("study", "text", "The study's name."),
    Column("version", "integer", "The version of the study that was seen; see study.json."),
    Column("slot", "integer", "The counterbalancing slot, from 0 in each design of the study."),
    Column("status", "text", "finished, unfinished, excluded or preview."),
    Column("exclusion_reason", "text", "Why the experimenter excluded this person."),
    Column("surplus", "integer", "1 if another person finished the same slot first, else 0."),
    Column("simulated", "integer", "1 if the answers came from a model and not a person, else 0."),
    Column(
        "flags",
        "text",
        "Quality flags, joined by |. " + " ".join(f"{k}: {v}." for k, v in FLAGS.items()),
    ),
    Column("started_utc", "text", "When consent was given, in UTC (ISO 8601)."),
    Column("finished_utc", "text", "When the last response arrived, in UTC; empty if unfinished."),
    Column("duration_s", "number", "Seconds from the start to the finish."),
    Column("steps_saved", "integer", "How many steps the server holds."),
    Column("steps_total", "integer", "How many steps the run has."),
)
DEVICE = (
    Column("screen_width", "integer", "The browser window's width at the start, in CSS pixels."),
    Column("screen_height", "integer", "The browser window's height at the start, in CSS pixels."),
    Column("touch", "integer", "1 if the device has a touch screen, else 0."),
)
_CHECKS = "checks of attention and comprehension, practice answers among them,"
CHECKS = (
    Column("checks_passed", "integer", f"How many {_CHECKS} were right."),
    Column("checks_failed", "integer", f"How many {_CHECKS} were wrong."),
)
OBJECTS = (
    Column("object", "text", "The object's name. @vN marks one that changed in version N."),
    Column("set", "text", "training or test."),
    *(
        Column(level, "text", f"Its {level} category; empty if it shares none.")
        for level in ("subordinate", "basic", "superordinate")
    ),
    Column("rated_as", "text", "The look-alike that was rated in its place."),
    Column("image", "text", "The picture as it was shown."),
)
ITEMS = (
    ITEM,
    Column("position", "integer", "The sentence's place in the item, from 1."),
    Column("sentence", "text", "The sentence, with ___ for the novel word."),
    Column("author", "text", "Who or what wrote the item."),
)


def codebook(versions: Iterable[Study]) -> Files:
    """The files of a data set from these versions of a study, each with its columns."""
    versions = list(versions)
    studies = [seen for study in versions for seen in variants(study)]
    people = _merged(
        [*PARTICIPANTS, *(c for seen in studies for c in _study_columns(seen)), *DEVICE]
    )
    if any(map(has_checks, versions)):
        taken = {column.name.lower() for column in people}
        people += tuple(column for column in CHECKS if column.name not in taken)
    files = {PARTICIPANTS_FILE: people}
    for seen in studies:
        materials = {OBJECTS_FILE: OBJECTS} if seen.objects else {ITEMS_FILE: ITEMS}
        for described in (materials, *(kind.files(seen) for kind in KINDS)):
            for file, columns in described.items():
                files[file] = _merged([*files.get(file, ()), *columns])
    return files | {STEPS_FILE: STEPS}


def _study_columns(study: Study) -> Iterator[Column]:
    """The columns of participants.csv that depend on the study."""
    settings = study.settings
    for name, _ in settings.factors:
        if study.objects or name not in BUILT_IN_FACTORS:
            yield Column(name, "text", describe_factor(name))
    yield from (Question.of(question).column() for question in settings.questions)
    for name in settings.recruitment.keep_parameters:
        yield Column(name, "text", f"The link's {name}.")


def _merged(columns: Iterable[Column]) -> tuple[Column, ...]:
    merged: dict[str, Column] = {}
    for column in columns:
        earlier = merged.setdefault(column.name.lower(), column)
        if earlier[1:] != column[1:]:
            mixed = earlier.type if earlier.type == column.type else "text"
            differs = "Differs by version or condition: see study.json."
            merged[column.name.lower()] = Column(earlier.name, mixed, differs)
    return tuple(merged.values())
