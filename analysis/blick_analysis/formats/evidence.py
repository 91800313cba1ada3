"""What one trial showed about a word. Models, simulators and cache keys all take this value."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

ALTERNATIVE_COLUMNS = ("negative_examples", "contrast_examples", "unnamed_examples")
EVIDENCE_COLUMNS = ("examples", *ALTERNATIVE_COLUMNS)


@dataclass(frozen=True)
class Evidence:
    """Objects by name, in the order shown and with any repeats.

    - `examples` were named with the word: "This is a fep."
    - `negative_examples` were said not to be one: "This is not a fep."
    - `contrast_examples` were named with another word: "This is a dax."
    - `unnamed_examples` were only pointed out: "Look at this!"

    `teacher_examples` is how many of the examples the teacher, and not the learner, picked.
    `conditions` has the trial's and the participant's other columns, as text.
    """

    examples: tuple[str, ...]
    negative_examples: tuple[str, ...] = ()
    contrast_examples: tuple[str, ...] = ()
    unnamed_examples: tuple[str, ...] = ()
    teacher_examples: int | None = None
    conditions: Mapping[str, str] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        for column in EVIDENCE_COLUMNS:  # Lists and cells of a table are welcome too.
            names = getattr(self, column)
            listed = filter(None, names.split("|")) if isinstance(names, str) else names
            object.__setattr__(self, column, tuple(listed))

    @classmethod
    def from_row(cls, row: Mapping[Any, Any]) -> "Evidence":
        """From a row of choices.csv, without its conditions."""
        lists = {column: row.get(column, "") for column in EVIDENCE_COLUMNS}
        taught = row.get("teacher_examples")
        return cls(**lists, teacher_examples=None if taught is None else int(taught))

    def unordered(self) -> "Evidence":
        """The same with each list sorted, so that the order of showing makes no difference."""
        lists: dict[str, Any] = {name: sorted(getattr(self, name)) for name in EVIDENCE_COLUMNS}
        return replace(self, **lists)

    @property
    def n(self) -> int:
        """The n of the size principle: how many examples were sampled from the word's extension."""
        return len(set(self.examples)) if self.teacher_examples is None else self.teacher_examples

    @property
    def alternatives(self) -> tuple[str, ...]:
        """Every object that was shown without being called by the word."""
        return self.negative_examples + self.contrast_examples + self.unnamed_examples
