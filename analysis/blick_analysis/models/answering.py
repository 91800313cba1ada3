"""The one way in which every model turns its probabilities into an answer.

Draw a threshold, and mean every object whose probability passes it. For nested hypotheses that is
the same as drawing one hypothesis. Then slip on single objects, or lapse on the whole trial.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from blick_analysis.arrays import Booleans, Floats, Integers
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.evidence import Evidence
from blick_analysis.models.geometry import columns
from blick_analysis.models.lapses import LAPSES, lapses
from blick_analysis.tree.hierarchy import Tree


class Display(NamedTuple):
    """What a participant is shown: the evidence, and the objects to choose from."""

    evidence: Evidence
    objects: tuple[str, ...]


@dataclass(frozen=True)
class Answering:
    """The chances of missing an object that is meant and of choosing one that is not, and the
    share of trials that go to each of `LAPSES`."""

    miss: float = 0.03
    false_alarm: float = 0.002
    lapses: Mapping[str, float] = field(default_factory=lambda: dict.fromkeys(LAPSES, 0.01))

    def __post_init__(self) -> None:
        rates = [self.miss, self.false_alarm, *self.lapses.values(), sum(self.lapses.values())]
        if self.lapses.keys() - set(LAPSES) or not all(0 <= rate <= 1 for rate in rates):
            raise InputError(
                f"The lapses are {', '.join(LAPSES)}. Their sum and every rate must be from 0 to 1."
            )

    @property
    def shares(self) -> Floats:
        """Of reasoning, and then of each lapse."""
        lapsing = [self.lapses.get(name, 0.0) for name in LAPSES]
        return np.array([1 - sum(lapsing), *lapsing]).clip(0)

    def log_slips(
        self, hits: Integers, meant: Integers, picked: Integers, offered: Integers
    ) -> Floats:
        """The log probability of an answer that has `hits` of the `meant` objects in mind."""
        hit, miss = np.log1p(-self.miss), np.log(self.miss)
        extra, passed = np.log(self.false_alarm), np.log1p(-self.false_alarm)
        nothing_meant = picked * extra + (offered - picked) * passed
        return np.asarray(
            hits * (hit - miss - extra + passed) + meant * (miss - passed) + nothing_meant
        )

    def with_slips(self, probabilities: Floats) -> Floats:
        """The chance that someone who reasons chooses each object."""
        return np.asarray(self.false_alarm + probabilities * (1 - self.miss - self.false_alarm))

    def choose(
        self,
        tree: Tree,
        display: Display,
        probabilities: Floats,
        thresholds: Floats,
        random: np.random.Generator,
        carelessness: Floats | float = 1.0,
    ) -> Booleans:
        """People × objects on offer. Each person's threshold is uniform from 0 to 1.

        `carelessness` multiplies the false alarms, and may be a column with a row for each person.
        """
        meant = probabilities[columns(tree, display.objects)] > thresholds[:, None]
        chances = np.where(meant, 1 - self.miss, self.false_alarm * carelessness)
        chosen = random.random(meant.shape) < chances
        way = random.choice(len(LAPSES) + 1, len(thresholds), p=self.shares)
        return with_lapses(tree, display, chosen, way - 1, random)


def with_lapses(
    tree: Tree, display: Display, chosen: Booleans, lapse: Integers, random: np.random.Generator
) -> Booleans:
    """Replace the answers of those whose `lapse` is a place in `LAPSES`, and not negative."""
    rows = np.flatnonzero(lapse >= 0)
    if len(rows):
        objects = np.tile(columns(tree, display.objects), (len(rows), 1))
        ways = lapses(tree, [display.evidence], 0 * rows, objects, objects >= 0)
        for code in np.unique(lapse[rows]):
            chosen[lapse == code] = ways[code].sample(random)[lapse[rows] == code]
    return chosen
