"""The data behind the report's explorer, which computes the models again in the browser."""

import io
from typing import Any

import numpy as np
from PIL.Image import Image

from blick_analysis.analysis import Analysis
from blick_analysis.arrays import ratio
from blick_analysis.formats.evidence import Evidence
from blick_analysis.formats.taxonomy import KINDS, MIXED
from blick_analysis.formats.wording import listing
from blick_analysis.models.paper import LABELS
from blick_analysis.output import data_url, plain
from blick_analysis.stats.cells import CellAnswers
from blick_analysis.tree.layout import lay_out

MOST_TRIALS = 60


def explorer_data(analysis: Analysis) -> dict[str, Any]:
    tree, pictures = analysis.tree, analysis.pictures[0]
    layout = lay_out(tree)
    names = tree.node_names()
    beta = analysis.summary.model("bayes_basic")["beta"] if analysis.summary else np.nan
    data = {
        "epsilon": analysis.options["epsilon"],
        "beta": beta,
        "models": list(LABELS.items()),
        "nodes": [
            {
                "parent": tree.parents[node],
                "height": tree.heights[node],
                "basic": tree.basic[node],
                "name": names.get(node, ""),
                "position": layout.positions[node],
            }
            for node in range(len(tree.heights))
        ],
        "objects": [
            {
                "name": (name := tree.objects[leaf]),
                "parent": layout.leaf_parents[leaf],
                "picture": _picture_url(pictures[name]) if name in pictures else None,
            }
            for leaf in layout.leaves
        ],
        "trials": _trials(analysis.summary.answers) if analysis.summary else [],
    }
    return dict(plain(data))


def _trials(answers: CellAnswers) -> list[dict[str, Any]]:
    """The example sets that most people saw, with how often each object was then chosen."""
    asked, chosen = (np.asarray(n.sum(axis=0), float) for n in (answers.asked, answers.chosen))
    rates = ratio(chosen, asked)
    sets = answers.example_sets
    commonest = np.argsort(-np.bincount(answers.sets, asked), kind="stable")[:MOST_TRIALS]
    kinds = (*KINDS, MIXED)
    return [
        _evidence(sets[s])
        | {"chosen": [(answers.objects[q], rates[q]) for q in np.flatnonzero(answers.sets == s)]}
        for s in sorted(commonest, key=lambda s: (kinds.index(sets[s].kind), s))
    ]


def _evidence(shown: Evidence) -> dict[str, Any]:
    ignored = [f"named alternative {name}" for name in shown.contrast_examples]
    ignored += [f"unnamed alternative {name}" for name in shown.unnamed_examples]
    notes = [f"not {name}" for name in shown.negative_examples] + ignored
    notes += ["learner picked"] * (shown.n < len(set(shown.examples)))
    return {
        "label": "; ".join([", ".join(shown.examples), *notes]),
        "examples": sorted(set(shown.examples)),
        "negatives": sorted(set(shown.negative_examples)),
        "ignored": listing(ignored),
        "n": shown.n,
    }


def _picture_url(picture: Image) -> str:
    buffer = io.BytesIO()
    picture.save(buffer, "JPEG", quality=85)
    return data_url(buffer.getvalue(), "image/jpeg")
