"""The trial table: one row for each trial, whether a lab wrote it or blick derived it."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Literal

from pydantic import BaseModel, ConfigDict

from blick.study.settings import Response, Trials

TRIALS_FILE = "trials.csv"
COLUMNS = {
    "examples": "Named with the word. One may repeat.",
    "negative_examples": "Said not to be one: “This is not a fep.”",
    "contrast_examples": "Named with another new word: “This is a dax.”",
    "unnamed_examples": "Pointed out and not named: “Look at this!”",
    "objects": "The test objects. Empty means the whole test set, less what the trial showed.",
    "response": "grid, yes-no, scale or text. Empty means the setting trials.response.",
    "block": "Blocks run in the order of their first rows.",
    "word": "Rows with the same entry share a word. The entry itself is never shown.",
    "prompt": "This trial's own question. A row without examples asks it of each object.",
    "candidates": "What a learner may pick from. Unless the response is a grid, they all stay "
    "on the screen throughout the trial.",
    "correct": "The objects that are right, or none. It makes the row a practice trial or "
    "comprehension check, with feedback.",
    "target_shown": "first or second: whether the examples come before or after the trial's "
    "other evidence. Empty means the setting trials.target_shown.",
    "labellings": "How often each example is named before questions about one object at a time. "
    "Empty means once.",
    "points": "How many points a scale has. Empty means the setting trials.points.",
    "low_label": "The words at a scale's low end.",
    "high_label": "The words at a scale's high end.",
    "one_of": "Of the rows with the same entry, each participant gets one, in rotation.",
}
_CONDITIONS = {
    "block": "The trial's block in trials.csv.",
    "target_shown": "Whether the examples came first or second, beside the other evidence.",
}
WORD_PLACEHOLDERS = ("{word}", "{plural}")

Names = tuple[str, ...]


class TrialRow(BaseModel):
    """The fields are the `COLUMNS`, but for the last three."""

    model_config = ConfigDict(frozen=True)

    examples: Names = ()
    negative_examples: Names = ()
    contrast_examples: Names = ()
    unnamed_examples: Names = ()
    objects: Names = ()
    response: Response | Literal[""] = ""
    block: str = ""
    word: str = ""
    prompt: str = ""
    candidates: Names = ()
    correct: Names | None = None
    target_shown: Literal["", "first", "second"] = ""
    labellings: int = 1
    points: int | None = None
    low_label: str = ""
    high_label: str = ""
    one_of: str = ""
    # How many further test objects are drawn at random, by their match to the first example.
    drawn: dict[str, int] = {}
    # For each factor that limits the row, the levels that get it.
    levels: dict[str, Names] = {}
    conditions: dict[str, str] = {}

    @property
    def alternatives(self) -> Names:
        return self.negative_examples + self.contrast_examples + self.unnamed_examples

    @property
    def evidence(self) -> Names:
        return self.examples + self.alternatives

    def word_keys(self, place: int) -> list[Hashable]:
        """One key for its word, if it has one, and one for its contrast's. Equal keys share."""
        if not self.evidence and not any(name in self.prompt for name in WORD_PLACEHOLDERS):
            return []
        key = self.word or place
        return [key, (key, self.contrast_examples)] if self.contrast_examples else [key]

    def answered_by(self, settings: Trials) -> Response:
        return self.response or settings.response

    def exported_conditions(self, target_shown: str) -> dict[str, str]:
        """`target_shown` stands in if the row has none of its own."""
        placed = {"block": self.block, "target_shown": self.target_shown or target_shown}
        return self.conditions | {name: level for name, level in placed.items() if level}

    def is_for(self, conditions: Mapping[str, str]) -> bool:
        return all(conditions.get(factor) in levels for factor, levels in self.levels.items())


def condition_levels(rows: Iterable[TrialRow], settings: Trials) -> dict[str, list[str]]:
    """The levels of each condition that the lab's rows give their trials, in the table's order."""
    levels: dict[str, dict[str, None]] = {}
    sides = ["first", "second"] if settings.target_shown == "balanced" else [settings.target_shown]
    for row in rows:
        for side in sides if row.alternatives else [""]:
            for name, level in row.exported_conditions(side).items():
                levels.setdefault(name, {})[level] = None
    return {name: list(known) for name, known in levels.items()}


def describe_condition(name: str) -> str:
    return _CONDITIONS.get(name, "A condition of the trial, from trials.csv.")


def block_pages(rows: Iterable[TrialRow]) -> dict[str, str]:
    """The page that may open each block, and each block inside one.

    Pages and prompts are numbered, because a lab's names for them may give the answer away.
    """
    names = (name for row in rows for name in (row.block.partition("/")[0], row.block))
    return _numbered("block", names)


def prompt_names(rows: Iterable[TrialRow]) -> dict[str, str]:
    """What the recording of each prompt is called."""
    return _numbered("prompt", (row.prompt for row in rows))


def _numbered(prefix: str, names: Iterable[str]) -> dict[str, str]:
    distinct = dict.fromkeys(filter(None, names))
    return {name: f"{prefix}-{number}" for number, name in enumerate(distinct, 1)}
