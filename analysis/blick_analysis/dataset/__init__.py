"""Loading a data set, checking it, and selecting whose answers are analysed."""

from blick_analysis.dataset.loading import Dataset, load_dataset

__all__ = ["Dataset", "load_dataset"]
