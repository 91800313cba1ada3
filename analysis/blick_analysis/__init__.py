"""Analyse a word-learning data set: `fit("my-data").save("my-report")`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from blick_analysis.dataset.loading import Dataset, load_dataset
    from blick_analysis.formats.errors import InputError
    from blick_analysis.formats.evidence import Evidence
    from blick_analysis.models.geometry import distances
    from blick_analysis.models.model import Model
    from blick_analysis.models.paper import predict
    from blick_analysis.pipeline import fit
    from blick_analysis.results import Results
    from blick_analysis.tree.hierarchy import Tree, design_tree, ratings_tree

__all__ = [
    "Dataset",
    "Evidence",
    "InputError",
    "Model",
    "Results",
    "Tree",
    "design_tree",
    "distances",
    "fit",
    "load_dataset",
    "predict",
    "ratings_tree",
]
_MODULES = (
    "formats.errors",
    "formats.evidence",
    "dataset",
    "tree",
    "models.geometry",
    "models.paper",
    "pipeline",
)


def __getattr__(name: str) -> Any:
    """Import on first use: the server reads tables with this package, and must not load NumPy."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (import_module(f"{__name__}.{module}") for module in _MODULES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))


def __dir__() -> list[str]:
    return __all__
