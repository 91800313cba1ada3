"""The kinds of step in a plan. Each module here that defines one is found by itself."""

from importlib import import_module
from pkgutil import iter_modules

from blick.schedule.steps.ask import Ask
from blick.schedule.steps.attention import Attention
from blick.schedule.steps.base import Step, UnfitValueError, kind_of, phases_of
from blick.schedule.steps.choose import Choose
from blick.schedule.steps.judge import Judge
from blick.schedule.steps.page import Page
from blick.schedule.steps.pick import Pick
from blick.schedule.steps.probe import Probe
from blick.schedule.steps.questionnaire import Questionnaire
from blick.schedule.steps.rate import RATING_SCALE, Rate
from blick.schedule.steps.read import Read
from blick.schedule.steps.sample import Sample
from blick.schedule.steps.show import Show
from blick.schedule.steps.teach import Teach
from blick.schedule.steps.transcript import Answer
from blick.schedule.steps.words import WordStep
from blick.schedule.steps.write import Write

__all__ = [
    "KINDS",
    "RATING_SCALE",
    "Answer",
    "Ask",
    "Attention",
    "Choose",
    "Judge",
    "Page",
    "Pick",
    "Probe",
    "Questionnaire",
    "Rate",
    "Read",
    "Sample",
    "Show",
    "Step",
    "Teach",
    "UnfitValueError",
    "WordStep",
    "Write",
    "kind_of",
    "phases_of",
]

# A kind is the class that bears its module's name, as its script in the browser does.
KINDS: tuple[type[Step], ...] = tuple(
    kind
    for module in iter_modules(__path__)
    if (kind := getattr(import_module(f"{__name__}.{module.name}"), module.name.title(), None))
    and issubclass(kind, Step)
)
