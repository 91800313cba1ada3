from .fetching import fetch_vectors
from .learners import suitable_learners
from .loading import load_space
from .new_word import describe, example_sentences, learn_word
from .scores import name_files, score_chimeras, score_definitions
from .study import fit_study
from .tasks import Definition, numbered_lines, read_chimeras, read_definitions
from .training import Training, train_space

__all__ = [
    "Definition",
    "Training",
    "describe",
    "example_sentences",
    "fetch_vectors",
    "fit_study",
    "learn_word",
    "load_space",
    "name_files",
    "numbered_lines",
    "read_chimeras",
    "read_definitions",
    "score_chimeras",
    "score_definitions",
    "suitable_learners",
    "train_space",
]
