"""Simulated learners and raters, and how many of them a study needs.

The app builds a `Design` from a study, and takes from this package only the names below.
"""

from blick_analysis.models.answering import Display
from blick_analysis.planning.design import ROUNDS, Design, display_of
from blick_analysis.planning.plan import Plan
from blick_analysis.planning.population import Assumptions, SimulatedPeople, population_of
from blick_analysis.planning.power import Goal
from blick_analysis.planning.questions import power_of
from blick_analysis.planning.raters import RATING_NOISE, Raters, noisy_ratings
from blick_analysis.planning.recovery import Scheme, recovery_curves

__all__ = [
    "RATING_NOISE",
    "ROUNDS",
    "Assumptions",
    "Design",
    "Display",
    "Goal",
    "Plan",
    "Raters",
    "Scheme",
    "SimulatedPeople",
    "display_of",
    "noisy_ratings",
    "population_of",
    "power_of",
    "recovery_curves",
]
