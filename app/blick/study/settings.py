"""Every setting of `study.toml`, with its default and its bounds."""

from typing import Annotated, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, model_validator

from blick.study.recruitment import Recruitment
from blick.study.section import Name, Section

Level = TypeVar("Level")


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


Factor = Annotated[list[Level], BeforeValidator(_as_list), Field(min_length=1, max_length=4)]
Text = Annotated[str, Field(min_length=1)]


class Factors(Section):
    """One level fixes a factor; a list of levels crosses it between participants."""

    order: Factor[Literal["one-first", "three-first"]] = ["one-first"]
    timing: Factor[Literal["simultaneous", "sequential"]] = ["simultaneous"]
    blocking: Factor[Literal["mixed", "blocked"]] = ["mixed"]
    labels: Factor[Literal["different", "same"]] = ["different"]
    sampling: Factor[Literal["teacher", "learner"]] = ["teacher"]
    example_sets: Factor[Literal["all", "one", "three"]] = ["all"]
    ratings: Factor[Literal["everyone", "first", "share", "nobody"]] = ["everyone"]

    @model_validator(mode="after")
    def _levels_differ(self) -> Self:
        for factor, levels in self:
            if len(set(levels)) < len(levels):
                raise ValueError(f"{factor} lists a level twice")
        return self


class YesNoQuestions(Section):
    subordinate: int = Field(2, ge=0)
    basic: int = Field(2, ge=0)
    superordinate: int = Field(4, ge=0)
    nonmatch: int = Field(2, ge=0)


class Trials(Section):
    response: Literal["grid", "yes-no"] = "grid"
    familiarization: bool = True
    derived: bool = True
    examples: int = Field(3, ge=2, le=8)
    listed: list[Annotated[list[str], Field(min_length=1, max_length=8)]] = []
    single_labellings: int = Field(3, ge=1, le=8)
    sequence_ms: int = Field(1000, ge=50, le=10_000)
    sequence_passes: int = Field(2, ge=1, le=10)
    attention_checks: int = Field(0, ge=0, le=20)
    yes_no: YesNoQuestions = YesNoQuestions()


class Ratings(Section):
    first: int = Field(9, ge=1)
    pairs_each: int = Field(60, ge=1)
    cross_domain_parts: int = Field(3, ge=1)
    break_every: int = Field(101, ge=10)
    seed: int = 2000


class Sentences(Section):
    counts: list[Annotated[int, Field(ge=1)]] = Field([2, 4, 6], min_length=1)
    scale: int = Field(7, ge=2, le=9)


class Presentation(Section):
    puppet: str = ""
    for_children: bool = False
    speech: bool = False
    shared_device: bool = False


class Question(Section):
    name: Name
    prompt: Text
    type: Literal["text", "number", "choice"] = "text"
    options: list[Text] = []
    required: bool = False
    min: float | None = Field(None, allow_inf_nan=False)
    max: float | None = Field(None, allow_inf_nan=False)
    when: Literal["before", "after"] = "after"

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        if (self.type == "choice") != bool(self.options):
            raise ValueError('options and type = "choice" go together')
        if self.type != "number" and (self.min, self.max) != (None, None):
            raise ValueError('min and max need type = "number"')
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max")
        return self


class Settings(Section):
    title: Text
    language: str = Field("en", pattern=r"^[a-zA-Z]{2,3}(-[a-zA-Z0-9]{2,8})*$")
    direction: Literal["ltr", "rtl"] = "ltr"
    task: Literal["pictures", "sentences"] = "pictures"
    words: list[Annotated[list[Text], BeforeValidator(_as_list), Field(min_length=1, max_length=2)]]
    plural: str = Field("{word}s", pattern=r"\{word\}")
    factors: Factors = Factors()
    trials: Trials = Trials()
    ratings: Ratings = Ratings()
    sentences: Sentences = Sentences()
    presentation: Presentation = Presentation()
    recruitment: Recruitment = Recruitment()
    questions: list[Question] = Field([], max_length=100)

    def word_forms(self) -> list[tuple[str, str]]:
        """Each word with its plural: the one listed beside it, or else the study's pattern."""
        return [
            (word, own[0] if own else self.plural.replace("{word}", word))
            for word, *own in self.words
        ]
