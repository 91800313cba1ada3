"""`individual`: a Bayesian word learner who differs from other people, learns, slips and lapses.

learner.py tells the model as a story, likelihood.py scores it, and analysis.py runs everything.
"""

from blick_analysis.individual.learner import Person, simulate
from blick_analysis.individual.parameters import ADULTS, Population

__all__ = ["ADULTS", "Person", "Population", "simulate"]
