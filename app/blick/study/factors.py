"""The factors of a study: each built-in one's declaration, and a lab's own beside them."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    model_validator,
)
from pydantic_core import CoreSchema

from blick.study.section import ONE_OR_MORE, Section
from blick_analysis.formats.tables import MISSING

MAX_LEVELS = 24

# What a study must have for a factor to act on it.
Reach = Literal["derived trials", "trials", "objects"]


@dataclass(frozen=True, eq=False)
class BuiltIn:
    """`phrases` has each level, the default first, with what a Method section says of it."""

    description: str
    reach: Reach
    phrases: dict[str, str]

    @property
    def default(self) -> list[str]:
        return list(self.phrases)[:1]

    def __get_pydantic_core_schema__(self, _: object, handler: GetCoreSchemaHandler) -> CoreSchema:
        level: Any = Literal[tuple(self.phrases)]
        return handler.generate_schema(Annotated[list[level], Field(min_length=1), ONE_OR_MORE])


def _declared(description: str, reach: Reach, phrases: dict[str, str]) -> Any:
    factor = BuiltIn(description, reach, phrases)
    field: Any = Field(factor.default, description=description)
    field.metadata.append(factor)
    return field


def _usable_level(level: str) -> str:
    # A level names a folder, and stands in cells beside others.
    if not re.fullmatch(r"\w([\w .-]{0,38}\w)?", level):
        raise ValueError(f"{level!r} is no level's name: use up to 40 letters, digits, - and _")
    if level in MISSING:
        raise ValueError(f"a table reads {level} as an empty cell; give the level another name")
    return level


_Level = Annotated[
    str,
    BeforeValidator(lambda level: str(level) if type(level) is int else level),
    AfterValidator(_usable_level),
]
_OwnLevels = Annotated[
    list[_Level],
    Field(
        min_length=1,
        max_length=MAX_LEVELS,
        description="The levels of a factor of your own. They take effect through a column of "
        "trials.csv with the factor's name, or through the folders conditions/FACTOR/LEVEL/.",
    ),
    ONE_OR_MORE,
]


class Factors(Section):
    """One level fixes a factor; a list of levels crosses it between participants."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, _OwnLevels]

    order: list[str] = _declared(
        "Which trials open the task: those with one example (one-first), or those with three "
        "subordinate examples (three-first).",
        "derived trials",
        {
            "one-first": "the one-example trials came first",
            "three-first": "the subordinate-level trials came first",
        },
    )
    timing: list[str] = _declared(
        "Whether the examples stay beside the test objects (simultaneous), or appear one at a "
        "time and are gone before the test objects appear (sequential).",
        "trials",
        {
            "simultaneous": "the examples stayed on the screen during the test",
            "sequential": "the examples were shown one at a time for {trials.sequence_ms} ms "
            "each, {passes} through, before the test objects appeared",
        },
    )
    blocking: list[str] = _declared(
        "Whether the trials after the opening block are mixed, or blocked by kind of example set.",
        "derived trials",
        {
            "mixed": "the kinds of example set were mixed after any opening block",
            "blocked": "the trials were blocked by kind of example set",
        },
    )
    labels: list[str] = _declared(
        "Whether a domain's one-example and three-subordinate trials have different words or the "
        "same.",
        "derived trials",
        {
            "different": "each trial had its own word",
            "same": "one-example and subordinate-level trials with the same first example "
            "shared a word",
        },
    )
    sampling: list[str] = _declared(
        "Whether the puppet shows all the examples (teacher), or shows the first and the "
        "participant picks the others (learner).",
        "trials",
        {
            "teacher": "the puppet chose all the examples",
            "learner": "the puppet showed one example and the learner picked any others, which "
            "the puppet always confirmed",
        },
    )
    example_sets: list[str] = _declared(
        "Which example sets a participant gets: all, only those of one example, or one set of "
        "three for each domain, its level rotating over domains and participants. Order and "
        "blocking apply to all alone.",
        "derived trials",
        {
            "all": "participants saw every example set",
            "one": "participants saw the single examples",
            "three": "participants saw one set of several examples per domain, in rotation",
        },
    )
    ratings: list[str] = _declared(
        "Who rates similarity: everyone, the first few slots, each a share of the pairs, or "
        "nobody.",
        "objects",
        {
            "everyone": "participants rated the similarity of {paper_pairs}",
            "first": "those in the first {first} rated the similarity of {paper_pairs}",
            "share": "participants rated the similarity of {share} of the {pairs}, dealt in "
            "rotation",
            "nobody": "participants rated no pairs",
        },
    )

    @model_validator(mode="after")
    def _levels_differ(self) -> Self:
        for factor, levels in self:
            if len({level.casefold() for level in levels}) < len(levels):
                raise ValueError(f"{factor} lists a level twice")
        return self

    def of_the_lab(self) -> dict[str, list[str]]:
        return self.__pydantic_extra__


BUILT_IN_FACTORS: dict[str, BuiltIn] = {
    name: field.metadata[-1] for name, field in Factors.model_fields.items()
}


def describe_factor(name: str) -> str:
    known = BUILT_IN_FACTORS.get(name)
    return known.description if known else "A factor of this study, assigned by slot."
