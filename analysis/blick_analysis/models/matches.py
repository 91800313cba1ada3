"""Sort trials and objects by the categories of objects.csv alone, with no tree and no theory."""

from collections.abc import Mapping, Sequence

import numpy as np

from blick_analysis.arrays import Booleans, Integers
from blick_analysis.formats.evidence import ALTERNATIVE_COLUMNS, Evidence
from blick_analysis.formats.taxonomy import LEVELS, MATCHES, Item, example_kind
from blick_analysis.formats.wording import count, listing
from blick_analysis.models.geometry import columns
from blick_analysis.models.responses import Responses

_ALTERNATIVES = ("negative example", "named alternative", "unnamed alternative")


class Matches:
    """For each pattern and object on offer, `level` is its match with the examples (a place in
    `MATCHES`), and `with_alternative` says whether it matches an alternative more closely.

    `kinds[kind[p]]` describes the trial of pattern p, as in "3 subordinate".
    """

    def __init__(self, responses: Responses) -> None:
        tree, items = responses.tree, responses.items
        self._categories = np.array([_codes(tree.objects, items, level) for level in LEVELS])
        levels, closer, kinds = [], [], []
        for one in responses.evidence:
            levels.append(level := self._levels(columns(tree, one.examples)))
            closer.append(self._levels(columns(tree, one.alternatives)) < level)
            closer[-1][columns(tree, one.alternatives)] = True
            others = [level[columns(tree, getattr(one, column))] for column in ALTERNATIVE_COLUMNS]
            kinds.append(_kind(one, items, [int(some.min(initial=9)) for some in others]))
        at = responses.shown[:, None], responses.objects
        self.level = np.array(levels, dtype=np.int8)[at]
        self.with_alternative: Booleans = np.array(closer)[at]
        order = {kind: place for place, kind in enumerate(sorted(set(kinds)))}
        self.kinds = [kind[-1] for kind in order]
        self.kind: Integers = np.array([order[kind] for kind in kinds])[responses.shown]

    def _levels(self, shown: Integers) -> Integers:
        shared = (self._categories[:, :, None] == self._categories[:, None, shown]).any(axis=2)
        return np.where(shared.any(axis=0), shared.argmax(axis=0), len(LEVELS))


def _codes(objects: Sequence[str], items: Mapping[str, Item], level: str) -> Integers:
    """Equal for objects of one category. An object without a category matches only itself."""
    names = [items.get(name, Item(name)).category(level) or f"|{name}" for name in objects]
    return np.unique(names, return_inverse=True)[1]


def _kind(trial: Evidence, items: Mapping[str, Item], closest: list[int]) -> tuple[int, str]:
    """A place in the paper's order, and a description."""
    kind, shown = example_kind([items[name] for name in trial.examples]), len(trial.examples)
    name = f"{shown} {kind}"
    if kind == "one":
        name = "1 example" if shown == 1 else f"1 example {shown} times"
    if trial.n < len(set(trial.examples)):
        name += f" ({count(trial.n, 'teacher’s pick')})"
    others = [
        f"{other} ({MATCHES[level]})"
        for other, level in zip(_ALTERNATIVES, closest, strict=True)
        if level < len(MATCHES)
    ]
    place = ("one", *LEVELS, kind).index(kind)
    return place, name + (f", {listing(others)}" if others else "")
