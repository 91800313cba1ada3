"""The lab's own questions. The value maps the name of each that was answered to its answer."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Self

from msgspec import Struct

from blick.schedule.steps.base import Pretender, Step, require
from blick.schedule.steps.columns import Column
from blick.schedule.steps.masking import Object, Private
from blick.schedule.steps.transcript import Stretch
from blick.schedule.steps.values import checked_text
from blick.schedule.steps.view import Entries, Entry, Fact
from blick.study.definition import question_picture
from blick.study.questions import QuestionSettings

MAX_TEXT_LENGTH = 2000


class Question(Struct, omit_defaults=True, gc=False):
    name: str
    prompt: str
    type: str
    options: list[str]
    required: bool
    min: float | None
    max: float | None
    low: str = ""
    high: str = ""
    picture: Object = ""
    correct: Private[str] = ""

    @classmethod
    def of(cls, settings: QuestionSettings) -> Self:
        fields = settings.model_dump(exclude={"when"})
        fields["min"], fields["max"] = settings.bounds()
        fields["picture"] = settings.picture and question_picture(settings.picture)
        return cls(**fields)

    def check(self, reply: Any) -> None:
        name, low, high = self.name, self.min, self.max
        if self.type in ("number", "scale"):
            require(type(reply) in (int, float) and abs(reply) < 1e15, f"{name} takes a number")
            require(self.type == "number" or type(reply) is int, f"{name} takes a whole number")
            require(low is None or reply >= low, f"{name} must be at least {low}")
            require(high is None or reply <= high, f"{name} must be at most {high}")
        elif self.type == "choice":
            require(reply in self.options, f"{name} must be one of its options")
        elif self.type == "multiple":
            known = isinstance(reply, list) and all(each in self.options for each in reply)
            require(known and len(set(reply)) == len(reply), f"{name} takes a list of its options")
        else:
            checked_text(reply, MAX_TEXT_LENGTH, name)

    def cell(self, reply: Any) -> Any:
        if isinstance(reply, list):
            return "|".join(option for option in self.options if option in reply)
        return reply

    def column(self) -> Column:
        description = f"Answer to: {self.prompt}"
        if self.type == "scale":
            ends = [(self.min, self.low), (self.max, self.high)]
            low, high = (f"{at:g}" + f" ({label})" * bool(label) for at, label in ends)
            return Column(self.name, "integer", f"{description} From {low} to {high}.")
        description += " The options that were ticked, joined by |." * (self.type == "multiple")
        return Column(self.name, "number" if self.type == "number" else "text", description)

    def simulated(self, person: Pretender) -> Any:
        if self.options:
            option = self.correct or self.options[int(person.random() * len(self.options))]
            return option if self.type == "choice" else [option]
        if self.type == "text":
            return "simulated"
        low, high = self.min, self.max
        if low is None:
            low = 0 if high is None or high > 0 else high - 100
        high = low + 100 if high is None else high
        if self.type == "scale":
            return math.floor(low + (high - low + 1) * person.random())
        # Bounds are set wide to catch slips, and answers such as ages lie near the lower one.
        number = low + (high - low) * sorted(person.random() for _ in range(10))[1]
        return math.ceil(number) if math.ceil(number) <= high else number


class Questionnaire(Step):
    questions: list[Question]

    typical_seconds = 10

    def seconds(self) -> float:
        return self.typical_seconds * max(3, len(self.questions))

    def phase(self) -> str:
        return "questionnaire"

    def checked(self, value: Any, names: Mapping[str, str]) -> dict[str, Any]:
        value = {} if value is None else value
        require(isinstance(value, dict), "the value must map the questions' names to answers")
        require(value.keys() <= {each.name for each in self.questions}, "a question is unknown")
        given = {name: reply for name, reply in value.items() if reply not in (None, "", [])}
        for question in self.questions:
            if question.name in given:
                question.check(given[question.name])
            else:
                require(not question.required, f"{question.name} must be answered")
        return given

    def passed(self, value: dict[str, Any]) -> list[bool]:
        return [value.get(each.name) == each.correct for each in self.questions if each.correct]

    @classmethod
    def about_the_person(cls, stretch: Stretch[Self]) -> dict[str, Any]:
        asked = ((each, answer.value) for _, step, answer in stretch for each in step.questions)
        return {each.name: each.cell(replies.get(each.name)) for each, replies in asked}

    @classmethod
    def simulated(cls, steps: Sequence[Self], person: Pretender) -> list[dict[str, Any]]:
        return [{each.name: each.simulated(person) for each in step.questions} for step in steps]

    @classmethod
    def entries(cls, stretch: Stretch[Self]) -> Entries:
        facts = [
            Fact(each.prompt, each.cell(answer.value.get(each.name)), picture=each.picture or None)
            for _, step, answer in stretch
            for each in step.questions
        ]
        yield stretch.numbers[-1], "Questionnaire", Entry("", facts=facts)
