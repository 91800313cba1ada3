"""Every setting of `study.toml`, with its default, its bounds and what it means.

The editor's forms and the tables of docs/settings.md are made from these descriptions.
"""

from typing import Annotated, Literal

from pydantic import Field

from blick.study.factors import Factors
from blick.study.questions import QuestionSettings
from blick.study.recruitment import Recruitment
from blick.study.section import ONE_OR_MORE, PICTURE_FILE, Section, Text, matching

Response = Literal["grid", "yes-no", "scale", "text"]
MAX_POINTS = 9
MAX_LABELLINGS = 8

_Language = Annotated[
    str, matching("[a-zA-Z]{2,3}(-[a-zA-Z0-9]{2,8})*", "a language tag such as de or pt-BR")
]
_Plural = Annotated[str, matching(r"(?s).*\{word\}.*", "a pattern that holds {word}")]
_ASKED = "How many questions are about test objects that {}, drawn at random."
_MATCH = "match the first example at just the {} level"


class YesNoQuestions(Section):
    subordinate: int = Field(
        default=2, ge=0, description=_ASKED.format(_MATCH.format("subordinate"))
    )
    basic: int = Field(default=2, ge=0, description=_ASKED.format(_MATCH.format("basic")))
    superordinate: int = Field(
        default=4, ge=0, description=_ASKED.format(_MATCH.format("superordinate"))
    )
    nonmatch: int = Field(default=2, ge=0, description=_ASKED.format("are from other domains"))


class Trials(Section):
    response: Response = Field(
        default="grid",
        description="How people answer, unless a row of trials.csv says otherwise: by selecting "
        "in a grid, or for one object at a time with yes or no, on a scale, or in text.",
    )
    familiarization: bool = Field(
        default=True, description="Show each test object alone before the trials."
    )
    derived: bool = Field(
        default=True,
        description="Derive example sets from the taxonomy, if there is no trials.csv. Without "
        "derived sets, listed sets or that file, the study has ratings alone.",
    )
    examples: int = Field(
        default=3,
        ge=2,
        le=8,
        description="How many examples each larger derived set has. A learner who is shown a "
        "single example and has candidates picks up to this many too.",
    )
    listed: list[Annotated[list[str], Field(min_length=1, max_length=8)]] = Field(
        default=[],
        description="Further example sets, each a list of objects' names. They follow the derived "
        "sets as a block of their own. Without derived sets, the factors arrange them.",
    )
    single_labellings: int = Field(
        default=3,
        ge=1,
        le=MAX_LABELLINGS,
        description="How often a single example is named before questions about one object at a "
        "time. In trials.csv, the column labellings says it.",
    )
    sequence_ms: int = Field(
        default=1000,
        ge=50,
        le=10_000,
        description="With sequential timing, how many milliseconds each example shows.",
    )
    sequence_passes: int = Field(
        default=2,
        ge=1,
        le=10,
        description="With sequential timing, how many times the examples are gone through.",
    )
    attention_checks: int = Field(
        default=0,
        ge=0,
        le=20,
        description="How many times people are asked to select the same picture, spread over the "
        "trials and ratings.",
    )
    yes_no: YesNoQuestions = Field(
        default=YesNoQuestions(),
        description="Without trials.csv, what is asked about when people answer for one object at "
        "a time.",
    )
    order: Literal["balanced", "shuffled", "listed"] = Field(
        default="balanced",
        description="The order of the trials within a block: balanced by a Williams square, "
        "shuffled for each participant, or as listed.",
    )
    target_shown: Literal["first", "second", "balanced"] = Field(
        default="first",
        description="Whether the examples come before or after a trial's negative, contrasting "
        "and unnamed objects. Balanced gives each participant both orders equally often.",
    )
    points: int = Field(
        default=7,
        ge=2,
        le=MAX_POINTS,
        description="How many points a scale has, unless a row of trials.csv says otherwise.",
    )


class Ratings(Section):
    first: int = Field(
        default=9, ge=1, description="When only the first few rate, how many slots do."
    )
    pairs_each: int = Field(
        default=60,
        ge=1,
        description="When each rates a share, how many pairs. All pairs are dealt in rotation by "
        "slot, so their counts differ by at most one.",
    )
    cross_domain_parts: int = Field(
        default=3,
        ge=1,
        description="Otherwise a rater gets every pair within a domain and one part of the pairs "
        "across domains. This many consecutive raters cover each of those once.",
    )
    break_every: int = Field(
        default=101, ge=10, description="How many ratings come between two breaks."
    )
    seed: int = Field(default=2000, description="Fixes the order in which pairs are dealt.")


class Sentences(Section):
    counts: list[Annotated[int, Field(ge=1)]] = Field(
        default=[2, 4, 6],
        min_length=1,
        description="How many of an item's first sentences are shown. The counts rotate over "
        "items and slots.",
    )
    scale: int = Field(
        default=7, ge=2, le=MAX_POINTS, description="Likeness is rated from 1 to this."
    )


class Presentation(Section):
    puppet: str = Field(
        default="", description="The puppet's picture file, if any.", json_schema_extra=PICTURE_FILE
    )
    for_children: bool = Field(
        default=False,
        description="Large targets, parental consent, and nothing that the child must read.",
    )
    speech: bool = Field(
        default=False,
        description="Speak the prompts: from recordings/, or else in the browser's voice.",
    )
    shared_device: bool = Field(
        default=False,
        description="Offer a button that starts the next participant, for a lab's own device.",
    )


class Settings(Section):
    title: Text = Field(description="The browser tab's title.")
    language: _Language = Field(
        default="en",
        description="The texts' language tag, such as de or pt-BR. It picks plural rules and the "
        "browser's voice.",
    )
    direction: Literal["ltr", "rtl"] = Field(
        default="ltr", description="Whether the texts run left to right or right to left."
    )
    task: Literal["pictures", "sentences"] = Field(
        default="pictures",
        description="What words are learnt from: the pictures of objects.csv, or the sentences of "
        "items.csv.",
    )
    words: list[Annotated[list[Text], Field(min_length=1, max_length=2), ONE_OR_MORE]] = Field(
        default=[],
        description="The novel words, at least one for each trial that teaches one. Each "
        "participant draws them at random. A pair gives a word its own plural.",
    )
    plural: _Plural = Field(
        default="{word}s",
        description="The plural of the other words, where {word} stands for the word.",
    )
    factors: Factors = Field(
        default=Factors(),
        description="One level fixes a factor, and several cross it between participants. Each "
        "factor is a column of participants.csv.",
    )
    trials: Trials = Field(default=Trials(), description="The word-learning trials.")
    ratings: Ratings = Field(default=Ratings(), description="The similarity ratings.")
    sentences: Sentences = Field(default=Sentences(), description="The sentences task.")
    presentation: Presentation = Field(
        default=Presentation(), description="How the study looks and sounds."
    )
    recruitment: Recruitment = Field(
        default=Recruitment(), description="How people arrive, and what they take back."
    )
    questions: list[QuestionSettings] = Field(
        default=[], max_length=100, description="The questionnaire, with up to 100 questions."
    )
    exclude: Annotated[list[Text], ONE_OR_MORE] = Field(
        default=[],
        description="Rules on the columns of participants.csv, such as checks_passed<4, fixed "
        "before the data come in. The analysis leaves out whoever matches one; the export keeps "
        "everyone.",
    )

    def word_forms(self) -> list[tuple[str, str]]:
        """Each word with its plural: the one listed beside it, or else the study's pattern."""
        return [
            (word, plural[0] if plural else self.plural.replace("{word}", word))
            for word, *plural in self.words
        ]
