"""A study as planning sees it: what the participant in each slot is shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from blick_analysis.formats.evidence import Evidence
from blick_analysis.formats.taxonomy import Item, example_kind, match_level
from blick_analysis.models.answering import Display
from blick_analysis.stats.trials import ExampleSet

KIND = "example_kind"
ONE, SEVERAL = OPEN_KINDS = ("one", "subordinate")
"""After these kinds of examples, a word may or may not reach the basic level."""
ROUNDS = 18
"""So many hold every order of the built-in trials, and enough values to count as a covariate."""
_STRIDES = (7, 5, 11, 13, 17, 1)  # Each visits all the rounds, in an order of its own.

Conditions = Mapping[str, str]
Slot = Sequence[Display]


def display_of(evidence: Evidence, objects: Sequence[str], items: Mapping[str, Item]) -> Display:
    """Adds to the conditions what `fit` reads off the examples, such as their kind and number."""
    shown = ExampleSet(**vars(evidence))
    kind = example_kind([items[name] for name in evidence.examples])
    conditions = {KIND: kind, **shown.traits, **evidence.conditions}
    return Display(replace(evidence, conditions=conditions), tuple(objects))


def with_conditions(display: Display, further: Conditions) -> Display:
    conditions = {**display.evidence.conditions, **further}
    return display._replace(evidence=replace(display.evidence, conditions=conditions))


@dataclass(frozen=True)
class Design:
    """Participants fill the slots in turn, and every `cells` of them cover all conditions.

    `factors` has the levels of what the study varies, between participants or between trials.
    `questions` has the questionnaire's options. One that takes a number has none, but `bounds`.
    """

    items: Mapping[str, Item]
    slots: Sequence[Slot]
    cells: int
    factors: Mapping[str, Sequence[str]]
    questions: Mapping[str, Sequence[str]] = field(default_factory=dict)
    bounds: Mapping[str, tuple[float | None, float | None]] = field(default_factory=dict)

    @cached_property
    def open_slots(self) -> list[list[Display]]:
        """The slots with only the objects that count: basic-level matches in open trials."""

        def counted(display: Display) -> Display:
            examples = [self.items[name] for name in display.evidence.examples]
            objects = display.objects if display.evidence.conditions[KIND] in OPEN_KINDS else ()
            basic = (name for name in objects if match_level(self.items[name], examples) == "basic")
            return display._replace(objects=tuple(basic))

        return [list(map(counted, slot)) for slot in self.slots]

    @cached_property
    def open_trials(self) -> list[Conditions]:
        return [one.evidence.conditions for slot in self.open_slots for one in slot if one.objects]

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        """The values of everything by which the open trials can be told apart."""
        found: dict[str, dict[str, None]] = {n: dict.fromkeys(v) for n, v in self.factors.items()}
        for conditions in self.open_trials:
            for name, value in conditions.items():
                found.setdefault(name, {})[value] = None
        known = {name: list(filter(None, values)) for name, values in found.items()}
        return known | {name: list(options) for name, options in self.questions.items()}

    def answering(self, answers: Mapping[str, Sequence[str]]) -> "Design":
        """The design in which people's answers to these questions are spread over these values."""
        if not answers:
            return self
        slots = []
        for slot in range(ROUNDS * self.cells):
            given = answers_in(slot, self.cells, answers)
            slots.append([with_conditions(d, given) for d in self.slots[slot % len(self.slots)]])
        return replace(self, slots=slots)


def answers_in(slot: int, cells: int, answers: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Each cell of the design meets each question's values evenly, and soon."""
    round_, cell = divmod(slot, cells)
    strides = np.resize(_STRIDES, len(answers)).tolist()
    return {
        name: values[(round_ * stride + 5 * cell) % ROUNDS * len(values) // ROUNDS]
        for (name, values), stride in zip(answers.items(), strides, strict=True)
    }
