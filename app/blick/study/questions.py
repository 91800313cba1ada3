"""The settings of one question of the questionnaire."""

from typing import Literal, Self

from pydantic import Field, model_validator

from blick.study.section import PICTURE_FILE, Name, Section, Text

DEFAULT_SCALE = (1, 7)
MAX_SCALE_POINTS = 11


class QuestionSettings(Section):
    name: Name = Field(
        description="Its column in participants.csv: a letter, then letters, digits and _."
    )
    prompt: Text = Field(description="What the participant reads.")
    type: Literal["text", "number", "choice", "multiple", "scale"] = Field(
        default="text",
        description="The answer: text of up to 2,000 characters, a number, a choice of one "
        "option, multiple options, or a point on a scale.",
    )
    options: list[Text] = Field(default=[], description="The options to choose from.")
    required: bool = Field(default=False, description="Whether it must be answered.")
    min: float | None = Field(
        default=None,
        allow_inf_nan=False,
        description="A number's lowest value, or a scale's first point (1 if left out).",
    )
    max: float | None = Field(
        default=None,
        allow_inf_nan=False,
        description="A number's highest value, or a scale's last point (7 if left out).",
    )
    when: Literal["before", "after"] = Field(
        default="after", description="Whether it is asked before or after the task."
    )
    low: str = Field(default="", description="The words at a scale's low end.")
    high: str = Field(default="", description="The words at a scale's high end.")
    picture: str = Field(
        default="",
        description="A picture file to show with the question.",
        json_schema_extra=PICTURE_FILE,
    )
    correct: str = Field(
        default="",
        description="The right option of a choice, which makes it a comprehension check. It "
        "counts towards checks_passed, and the participant gets no feedback.",
    )

    def bounds(self) -> tuple[float | None, float | None]:
        if self.type != "scale":
            return self.min, self.max
        first, last = DEFAULT_SCALE
        return first if self.min is None else self.min, last if self.max is None else self.max

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        low, high = self.bounds()
        faults = {
            'options and type = "choice" or "multiple" go together': (
                (self.type in ("choice", "multiple")) != bool(self.options)
            ),
            'min and max need type = "number" or "scale"': (
                self.type not in ("number", "scale") and (low, high) != (None, None)
            ),
            "min is above max": low is not None and high is not None and low > high,
            f"a scale runs over 2 to {MAX_SCALE_POINTS} whole numbers, from min to max": (
                self.type == "scale" and not _is_scale(low or 0, high or 0)
            ),
            'low and high need type = "scale"': self.type != "scale" and self.low + self.high,
            "the options must differ, and none may hold |, which joins them in the data": (
                self.type == "multiple"
                and ("|" in "".join(self.options) or len(set(self.options)) < len(self.options))
            ),
            'correct needs type = "choice", and must be one of the options': (
                self.correct and (self.type != "choice" or self.correct not in self.options)
            ),
        }
        if fault := next((fault for fault, found in faults.items() if found), None):
            raise ValueError(fault)
        return self


def _is_scale(low: float, high: float) -> bool:
    return low % 1 == high % 1 == 0 and 1 <= high - low < MAX_SCALE_POINTS
