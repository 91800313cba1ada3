"""Every exported column, with its type and meaning. The files' headers come from here."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from blick.participation.flags import FLAGS
from blick.study.definition import Study


class Column(NamedTuple):
    name: str
    type: Literal["text", "integer", "number"]
    description: str


ESCAPING = (
    "Text that a spreadsheet would run as a formula (it starts with = + - @, a tab or a line "
    "break, after any apostrophes) has one apostrophe put before it. Remove that one to undo it."
)

_PARTICIPANT = Column("participant", "text", "A random code. It is no recruiter's id.")
_STEP = Column("step", "integer", "The step's place in the participant's run, from 0.")
_TRIAL = Column("trial", "integer", "The trial's place among the participant's trials, from 1.")
_WORD = Column("word", "text", "The novel word.")
_ITEM = Column("item", "text", "The item's name. @vN marks one that changed in version N.")
_TIMES = (
    Column("rt_ms", "integer", "Milliseconds from the step's paint to its answer."),
    Column("away_ms", "integer", "Milliseconds of this step for which the tab was hidden."),
    Column("gap_ms", "integer", "After a reload: milliseconds from the last answer to this step."),
)

PARTICIPANTS = (
    _PARTICIPANT,
    Column("study", "text", "The study's name."),
    Column("version", "integer", "The version of the study that was seen; see study.json."),
    Column("slot", "integer", "The counterbalancing slot, from 0."),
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
FACTORS = (
    Column("order", "text", "one-first, or three-first: the subordinate trials opened the task."),
    Column("timing", "text", "simultaneous or sequential examples."),
    Column("blocking", "text", "mixed, or blocked by kind, after the opening trials."),
    Column("labels", "text", "same or different words for one and three subordinate examples."),
    Column("sampling", "text", "teacher, or learner: the participant picked the further examples."),
    Column("example_sets", "text", "all, one (single examples only) or three (several only)."),
    Column("ratings", "text", "Who rates: everyone, first (few), share (of the pairs) or nobody."),
)
DEVICE = (
    Column("screen_width", "integer", "The browser window's width at the start, in CSS pixels."),
    Column("screen_height", "integer", "The browser window's height at the start, in CSS pixels."),
    Column("touch", "integer", "1 if the device has a touch screen, else 0."),
)
STEPS = (
    _PARTICIPANT,
    _STEP,
    Column("kind", "text", "page, show, teach, read, attention or questionnaire."),
    Column("shown", "text", "The page, object, word, item, or attention check's target."),
    Column("correct", "integer", "For an attention check, 1 if the target was chosen, else 0."),
    *_TIMES,
)
PICTURE_FILES = {
    "objects.csv": (
        Column("object", "text", "The object's name. @vN marks one that changed in version N."),
        Column("set", "text", "training or test."),
        *(
            Column(level, "text", f"Its {level} category; empty if it shares none.")
            for level in ("subordinate", "basic", "superordinate")
        ),
        Column("rated_as", "text", "The look-alike that was rated in its place."),
        Column("image", "text", "The picture as it was shown."),
    ),
    "choices.csv": (
        _PARTICIPANT,
        _TRIAL,
        _WORD,
        Column("examples", "text", "The labelled examples, joined by |, in the order shown."),
        Column("object", "text", "An object that was offered."),
        Column("selected", "integer", "1 if the word was extended to the object, else 0."),
        Column("teacher_examples", "integer", "How many of the examples the puppet chose."),
        Column("example_kind", "text", "one, the lowest level that the examples share, or mixed."),
        Column("match", "text", "The lowest level shared with any example, or nonmatch."),
        Column("position", "integer", "Place in the grid's reading order, or among the questions."),
        Column("click_order", "integer", "Place among the selected objects, from 1."),
        _STEP,
        *_TIMES,
    ),
    "ratings.csv": (
        _PARTICIPANT,
        Column("object_a", "text", "The object shown first in reading order."),
        Column("object_b", "text", "The object shown second."),
        Column("rating", "integer", "Similarity from 1 to 9; higher is more alike."),
        _STEP,
        *_TIMES,
    ),
}
SENTENCE_FILES = {
    "items.csv": (
        _ITEM,
        Column("position", "integer", "The sentence's place in the item, from 1."),
        Column("sentence", "text", "The sentence, with ___ for the novel word."),
        Column("author", "text", "Who or what wrote the item."),
    ),
    "probe_ratings.csv": (
        _PARTICIPANT,
        _TRIAL,
        _ITEM,
        _WORD,
        Column("sentences", "integer", "How many of the item's first sentences were read."),
        Column("probe", "text", "The known word that the novel word was compared with."),
        Column("rating", "integer", "Likeness, from 1; higher is more alike."),
        _STEP,
        *_TIMES,
    ),
}


def codebook(studies: Iterable[Study]) -> dict[str, tuple[Column, ...]]:
    """The files of a data set from these versions of a study, each with its columns."""
    files: dict[str, tuple[Column, ...]] = {}
    own: dict[str, Column] = {}
    for study in studies:
        files |= PICTURE_FILES if study.settings.task == "pictures" else SENTENCE_FILES
        columns = [
            Column(q.name, "number" if q.type == "number" else "text", f"Answer to: {q.prompt}")
            for q in study.settings.questions
        ]
        kept = study.settings.recruitment.keep_parameters
        for column in columns + [Column(name, "text", f"The link's {name}.") for name in kept]:
            earlier = own.setdefault(column.name.lower(), column)
            if earlier[1:] != column[1:]:
                mixed = earlier.type if earlier.type == column.type else "text"
                differs = "Differs by version: see study.json."
                own[column.name.lower()] = Column(earlier.name, mixed, differs)
    factors = FACTORS if "choices.csv" in files else ()
    people = (*PARTICIPANTS, *factors, *own.values(), *DEVICE)
    return {"participants.csv": people} | files | {"steps.csv": STEPS}
