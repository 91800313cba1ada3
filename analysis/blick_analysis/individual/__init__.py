"""`individual`: a Bayesian word learner who differs from other people, learns, slips and lapses.

learner.py tells the model as a story, likelihood.py scores it, and analysis.py runs everything.
"""

from blick_analysis.individual.analysis import analyse
from blick_analysis.individual.learner import Person
from blick_analysis.individual.parameters import ADULTS, Population
from blick_analysis.individual.question import Space
from blick_analysis.individual.results import IndividualResults

__all__ = ["ADULTS", "IndividualResults", "Person", "Population", "Space", "analyse"]
