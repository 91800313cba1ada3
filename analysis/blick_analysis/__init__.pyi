from .dataset.loading import Dataset, load_dataset
from .formats.errors import InputError
from .formats.evidence import Evidence
from .models.geometry import distances
from .models.model import Model
from .models.paper import predict
from .pipeline import fit
from .results import Results
from .tree.hierarchy import Tree, design_tree, ratings_tree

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
