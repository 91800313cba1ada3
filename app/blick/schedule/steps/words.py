"""What the steps of a word-learning trial have in common: the evidence, and how it is shown."""

from collections.abc import Sequence as Members
from typing import Any, ClassVar, NamedTuple, Self

from msgspec import Struct

from blick.schedule.steps.base import Step
from blick.schedule.steps.masking import Object, Private
from blick.schedule.steps.transcript import Stretch, Transcript
from blick.schedule.steps.view import Entry, Pictures
from blick.study.definition import Study
from blick.study.memory import per_study
from blick.study.settings import Trials
from blick.study.trial_table import TrialRow
from blick_analysis.formats.taxonomy import example_kind, match_level


class Sequence(Struct, gc=False):
    """Examples shown one at a time instead of together."""

    each_ms: int
    passes: int


class Picking(NamedTuple):
    objects: list[str]
    milliseconds: int | None = None


class WordStep(Step, kw_only=True):
    """In a trial that only asks about objects, such as naming them, there is no word or example."""

    trial: int
    word: str
    plural: str
    examples: list[Object]
    sequence: Sequence | None = None
    negative_examples: list[Object] = []
    contrast_examples: list[Object] = []
    contrast_word: str = ""
    contrast_plural: str = ""
    unnamed_examples: list[Object] = []
    alternative_first: bool = False
    prompt: str = ""
    prompt_name: str = ""
    # The objects that stay on the screen throughout the trial, in their places.
    display: list[Object] = []
    display_columns: int = 0
    # How many further examples the learner picks in this trial.
    picks: int = 0
    conditions: Private[dict[str, str]] = {}

    @property
    def alternatives(self) -> list[str]:
        return self.negative_examples + self.contrast_examples + self.unnamed_examples

    def showing_seconds(self) -> float:
        """What presenting the evidence adds to the step that does it."""
        if self.sequence is None:
            return 3 * len(self.alternatives)
        shown = len(self.examples) + len(self.alternatives)
        return shown * self.sequence.passes * self.sequence.each_ms / 1000

    def shown(self) -> str:
        return self.word

    def picked(self, value: Any, rt_ms: int | None) -> Picking | None:
        """What the learner picked, if this is the step for that."""
        return None

    def picking(self, transcript: Transcript) -> Picking:
        """What the learner picked in this step's trial."""
        for number in transcript.trials[self.trial] if self.picks else ():
            step, answer = transcript.plan[number], transcript.answers.get(number)
            known = (
                answer and isinstance(step, WordStep) and step.picked(answer.value, answer.rt_ms)
            )
            if known:
                return known
        return Picking([])


class TestingStep(WordStep, kw_only=True):
    """A step that asks about test objects."""

    objects: list[Object]

    # The `response` of the trial table's rows that it serves.
    response: ClassVar[str] = ""

    @classmethod
    def for_row(cls, row: TrialRow, settings: Trials, **fields: Any) -> Self:
        return cls(**fields)

    @property
    def generalizes(self) -> bool:
        """Whether the answer extends a word from its examples, which is what models predict."""
        return bool(self.examples)

    def may_follow_a_check(self) -> bool:
        return not self.word

    def cells(self, study: Study, transcript: Transcript) -> tuple[dict[str, Any], dict[str, str]]:
        """The cells that describe the trial, and each object's match to its examples."""
        picking = self.picking(transcript)
        examples = (*self.examples, *picking.objects)
        kind, matches = _about(study, examples)
        cells = {
            "trial": self.trial,
            "word": self.word,
            "examples": examples,
            "teacher_examples": len(self.examples),
            "example_kind": kind,
            "negative_examples": tuple(self.negative_examples),
            "contrast_examples": tuple(self.contrast_examples),
            "unnamed_examples": tuple(self.unnamed_examples),
            "contrast_word": self.contrast_word,
            "prompt": self.prompt,
            "pick_ms": picking.milliseconds,
        }
        return cells | self.conditions, matches

    def entry(self, study: Study, transcript: Transcript, **answer: Any) -> Entry:
        """The trial's evidence, with the answer's part of the entry."""
        cells, _ = self.cells(study, transcript)
        groups = [
            ("", "example", cells["examples"]),
            (f"Not a {self.word}", "negative", self.negative_examples),
            (f"Named {self.contrast_word}", "contrast", self.contrast_examples),
            ("Unnamed", "unnamed", self.unnamed_examples),
        ]
        hints = [
            "one example" if cells["example_kind"] == "one" else cells["example_kind"],
            f"{self.picks} self-picked" * bool(self.picks),
            *(f"{name}: {level}" for name, level in self.conditions.items()),
        ]
        prompt = self.prompt
        for name in ("word", "plural", "contrast_word", "contrast_plural"):
            prompt = prompt.replace(f"{{{name}}}", getattr(self, name))
        return Entry(
            f"{self.trial}. {self.word}".strip(),
            ", ".join(filter(None, hints)),
            [
                Pictures(caption, [(name, role) for name in names])
                for caption, role, names in groups
                if names
            ],
            [prompt] if prompt else [],
            **answer,
        )


def one_by_one(trial: Stretch[TestingStep]) -> dict[str, Any]:
    """The cells of a trial that asks about one object in each step, apart from the answers."""
    first, plan = trial.steps[0], trial.transcript.plan
    cells, matches = first.cells(trial.study, trial.transcript)
    asked = [n for n in trial.transcript.trials[first.trial] if isinstance(plan[n], TestingStep)]
    places = {number: place for place, number in enumerate(asked, 1)}
    objects = [step.objects[0] for step in trial.steps]
    cells["object"], cells["match"] = objects, [matches[name] for name in objects]
    cells["position"] = [places[number] for number in trial.numbers]
    return cells | trial.times()


class _Matches(dict[str, str]):
    def __init__(self, study: Study, examples: Members[str]) -> None:
        self._objects = study.objects
        self.examples = [study.objects[name] for name in examples]

    def __missing__(self, name: str) -> str:
        self[name] = match_level(self._objects[name], self.examples) if self.examples else ""
        return self[name]


@per_study
def _about(study: Study, examples: tuple[str, ...]) -> tuple[str, dict[str, str]]:
    matches = _Matches(study, examples)
    return example_kind(matches.examples) if examples else "", matches
