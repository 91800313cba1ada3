"""Compare models on people that they were not fitted to."""

from blick_analysis.scoring.comparison import ModelComparison
from blick_analysis.scoring.contest import compare_models

__all__ = ["ModelComparison", "compare_models"]
