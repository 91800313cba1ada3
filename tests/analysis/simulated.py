"""Data sets whose answers come from a known model."""

import numpy as np
import pandas as pd

from blick_analysis import Dataset, Evidence, design_tree, ratings_tree
from blick_analysis.formats.evidence import EVIDENCE_COLUMNS
from blick_analysis.models.answering import Display
from tests.analysis import made

ITEMS = Dataset(made.OBJECTS).items
DESIGN = design_tree(ITEMS)
TREES = {"design": DESIGN, "untidy": ratings_tree(made.ratings(1, noise=2.5), ITEMS)}
SETS = [tuple(examples) for _, examples in made.example_sets()]
CLASSIC = [Display(Evidence(examples), tuple(made.TEST)) for examples in SETS]
ALTERNATIVES = [
    Display(Evidence(SETS[0], **{column: ["terrier"]}), tuple(made.TEST))
    for column in EVIDENCE_COLUMNS[1:]
]


def rows(display, chosen, trial=1, who=None):
    """`chosen` has a row for each participant in `who`."""
    who = range(len(chosen)) if who is None else who
    return pd.DataFrame(
        {
            "participant": np.repeat([f"p{one:05}" for one in who], len(display.objects)),
            "trial": trial,
            **{name: "|".join(getattr(display.evidence, name)) for name in EVIDENCE_COLUMNS},
            "teacher_examples": display.evidence.n,
            "object": list(display.objects) * len(chosen),
            "selected": np.ravel(chosen).astype(int),
        }
    )


def choices(displays, answers):
    trials = enumerate(zip(displays, answers, strict=True), 1)
    return pd.concat([rows(*trial, number) for number, trial in trials], ignore_index=True)


def from_model(model, people, displays=CLASSIC, seed=0, answering=None, **parameters):
    random = np.random.default_rng(seed)
    return choices(
        displays, model.simulate(DESIGN, displays, people, random, parameters, answering)
    )
