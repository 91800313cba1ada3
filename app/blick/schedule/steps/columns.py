"""How a kind of step describes its part of the data set, and the columns that kinds share."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple


class Column(NamedTuple):
    name: str
    type: Literal["text", "integer", "number"]
    description: str
    # Whether its cells name objects or items, which an export may have to mark with a version.
    names: bool = False


Files = dict[str, tuple[Column, ...]]
# Several rows of one file, by column. A list has a cell for each row, and any other value stands
# in them all. A tuple is of objects' names. The export keeps the columns that the file has.
Cells = Mapping[str, Any]
Rows = Iterator[tuple[str, Cells]]

PARTICIPANT = Column("participant", "text", "A random code. It is no recruiter's id.")
TRIAL = Column("trial", "integer", "The trial's place among the participant's trials, from 1.")
WORD = Column("word", "text", "The novel word.")
STEP = Column("step", "integer", "The step's place in the participant's run, from 0.")
TIMES = (
    Column("rt_ms", "integer", "Milliseconds from the step's paint to its answer."),
    Column("away_ms", "integer", "Milliseconds for which the tab was hidden or a dialog was open."),
    Column("gap_ms", "integer", "After a reload: milliseconds from the last answer to this step."),
)

STEPS_FILE = "steps.csv"
STEPS = (
    PARTICIPANT,
    STEP,
    Column("kind", "text", "The kind of step, such as page, show, teach, read or attention."),
    Column("shown", "text", "The page, object, word or item; a check's target; a learner's picks."),
    Column("correct", "integer", "For an attention check, 1 if the target was chosen, else 0."),
    *TIMES,
)
