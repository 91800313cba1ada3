"""Names that planning/individuals.py still imports."""

from blick_analysis.formats.evidence import Evidence
from blick_analysis.individual.meanings import Hypotheses as Space
from blick_analysis.models.answering import Display

__all__ = ["Question", "Space"]


def Question(_: Space, shown: tuple[str, ...], offered: tuple[str, ...], n: int) -> Display:
    return Display(Evidence(shown, teacher_examples=n), offered)
