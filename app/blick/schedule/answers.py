"""Whether a value answers its step."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from blick.schedule.steps import Ask, Attention, Choose, Probe, Questionnaire, Rate, Sample, Step

RATING_SCALE = 9
MAX_TEXT_LENGTH = 2000


class UnfitValueError(ValueError):
    pass


class Answer(Struct, gc=False):
    """A stored response. Objects in `value` go by their names in the study."""

    value: Any
    rt_ms: int | None = None
    away_ms: int | None = None
    gap_ms: int | None = None


def checked_value(step: Step, value: Any, names: Mapping[str, str]) -> Any:
    """The value to store. `names` maps the opaque strings that the browser knows to objects."""
    match step:
        case Rate():
            return _rating(value, RATING_SCALE)
        case Probe():
            return _rating(value, step.scale)
        case Choose():
            return _objects(value, step.objects, names)
        case Sample():
            _require(
                isinstance(value, dict) and value.keys() == {"picked", "chosen"},
                "the value must hold picked and chosen",
            )
            picked = _objects(value["picked"], step.candidates, names)
            _require(len(picked) == step.picks, f"exactly {step.picks} objects must be picked")
            return {"picked": picked, "chosen": _objects(value["chosen"], step.objects, names)}
        case Ask():
            _require(isinstance(value, bool), "the value must be true or false")
        case Attention():
            return _objects([value], step.objects, names)[0]
        case Questionnaire():
            return _questionnaire(step, {} if value is None else value)
        case _:
            _require(value is None, "this step takes null")
    return value


def _require(condition: bool, reason: str) -> None:
    if not condition:
        raise UnfitValueError(reason)


def _rating(value: Any, top: int) -> int:
    if type(value) is not int or not 1 <= value <= top:
        raise UnfitValueError(f"a rating is a whole number from 1 to {top}")
    return value


def _objects(value: Any, offered: list[str], names: Mapping[str, str]) -> list[str]:
    _require(isinstance(value, list), "the value must be a list of objects")
    chosen = [names.get(key, "") if isinstance(key, str) else "" for key in value]
    _require(set(chosen) <= set(offered), "an object was not on offer in this step")
    _require(len(set(chosen)) == len(chosen), "an object is listed twice")
    return chosen


def _questionnaire(step: Questionnaire, value: Any) -> dict[str, Any]:
    _require(isinstance(value, dict), "the value must map the questions' names to answers")
    _require(value.keys() <= {q["name"] for q in step.questions}, "a question is unknown")
    given = {name: answer for name, answer in value.items() if answer not in (None, "")}
    for question in step.questions:
        name = question["name"]
        if name not in given:
            _require(not question["required"], f"{name} must be answered")
        elif question["type"] == "number":
            number, low, high = given[name], question["min"], question["max"]
            _require(type(number) in (int, float) and abs(number) < 1e15, f"{name} takes a number")
            _require(low is None or number >= low, f"{name} must be at least {low}")
            _require(high is None or number <= high, f"{name} must be at most {high}")
        elif question["type"] == "choice":
            _require(given[name] in question["options"], f"{name} must be one of its options")
        else:
            fits = isinstance(given[name], str) and len(given[name]) <= MAX_TEXT_LENGTH
            _require(fits, f"{name} takes text of at most {MAX_TEXT_LENGTH} characters")
            _require("\0" not in given[name], f"{name} holds a null character")
    return given


def judged(step: Choose | Sample | Ask, value: Any) -> tuple[list[str], list[str]]:
    """All the examples of an answered trial step, and the objects chosen, in click order."""
    if isinstance(step, Sample):
        return step.examples + value["picked"], value["chosen"]
    if isinstance(step, Ask):
        return step.examples, step.objects if value else []
    return step.examples, value
