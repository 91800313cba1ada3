"""The kinds of step in a plan. Stored plans are these structs as JSON, so fields are only added."""

from typing import Any

from msgspec import Struct


class _Step(Struct, tag_field="kind", tag=str.lower, omit_defaults=True, gc=False):
    pass


class Sequence(Struct, gc=False):
    """Examples shown one at a time instead of together."""

    each_ms: int
    passes: int


class Page(_Step):
    page: str


class Show(_Step):
    objects: list[str]


class WordStep(_Step, kw_only=True):
    trial: int
    word: str
    plural: str
    examples: list[str]
    sequence: Sequence | None = None


class Choose(WordStep):
    objects: list[str]


class Sample(WordStep):
    """The learner picks further examples among the candidates, then chooses as usual."""

    candidates: list[str]
    picks: int
    objects: list[str]


class Teach(WordStep):
    labellings: int


class Ask(WordStep):
    objects: list[str]


class Rate(_Step):
    objects: list[str]


class Attention(_Step):
    target: str
    objects: list[str]


class Questionnaire(_Step):
    questions: list[dict[str, Any]]


class Read(_Step):
    trial: int
    item: str
    word: str
    sentences: list[str]


class Probe(_Step):
    trial: int
    item: str
    word: str
    sentences: list[str]
    probe: str
    scale: int


Step = Page | Show | Choose | Sample | Teach | Ask | Rate | Attention | Questionnaire | Read | Probe

_PHASES: dict[type, str] = {
    Show: "familiarization",
    Rate: "ratings",
    Questionnaire: "questionnaire",
}


def kind_of(step: Step) -> str:
    return str(step.__struct_config__.tag)


def phases_of(plan: list[Step]) -> list[str]:
    """Each step's phase: story, familiarization, trials, ratings or questionnaire."""
    phases = ["story"]
    for step in plan:
        if isinstance(step, Page):
            phases.append("ratings" if step.page == "break" else step.page)
        elif isinstance(step, Attention):
            phases.append(phases[-1])
        else:
            phases.append(_PHASES.get(type(step), "trials"))
    return phases[1:]
