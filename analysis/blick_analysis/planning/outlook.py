"""What planning found, as a plain answer, tables and figures."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from blick_analysis.output import save_figures, save_tables
from blick_analysis.planning.figures import power_figure, recovery_figure
from blick_analysis.planning.power import EFFECT, NULL, Curve, Goal
from blick_analysis.planning.recovery import Recovery

_NAMES = ("power", "tree_recovery")


@dataclass(frozen=True)
class Outlook:
    """`notes` say what was assumed, and why a part is missing if one is."""

    notes: Sequence[str]
    goal: Goal
    within: bool
    factors: Mapping[str, Sequence[str]]
    curves: Sequence[Curve]
    recovery: Sequence[Recovery]

    @property
    def answer(self) -> str:
        return "\n".join([*self.notes, *self._power_lines(), *self._recovery_lines()])

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {}
        if self.curves:
            table = pd.concat(pd.DataFrame(curve._asdict()) for curve in self.curves)
            error = np.sqrt(table["power"] * (1 - table["power"]) / self.goal.runs)
            tables["power"] = table.assign(standard_error=error, runs=self.goal.runs).round(4)
        if self.recovery:
            tables["tree_recovery"] = pd.DataFrame(self.recovery).round(4)
        return tables

    def save(self, out: Path, *, progress: bool = False) -> None:
        figures = {}
        if self.curves:
            figures["power"] = power_figure(self.curves, self.goal)
        if self.recovery:
            figures["tree_recovery"] = recovery_figure(self.recovery, self.goal)
        # An earlier plan's figure must not pass for part of this one.
        for name in set(_NAMES) - set(figures):
            for stale in (f"figures/{name}.svg", f"figures/{name}.pdf", f"tables/{name}.csv"):
                (out / stale).unlink(missing_ok=True)
        save_figures(figures, out, simulated=True, progress=progress)
        save_tables(self.tables, out, simulated=True)
        (out / "power.txt").write_text(self.answer + "\n", encoding="utf-8")

    def _power_lines(self) -> Iterator[str]:
        goal = self.goal
        for test, curves in groupby(self.curves, lambda curve: curve.test):
            yield ""
            if test == EFFECT:
                how = "within participants (paired" if self.within else "between groups (Welch's"
                yield f"The suspicious-coincidence effect, {how} t test, alpha {goal.alpha:g})"
            else:
                yield f"Its difference by {test} ({' less '.join(self.factors[test])})"
            yield from (f"  {self._verdict(curve)}" for curve in curves)

    def _verdict(self, curve: Curve) -> str:
        largest, last = curve.participants[-1], curve.power[-1]
        if curve.assumption == NULL:
            return f"{NULL}: {last:.1%} false positives with {largest:,} participants"
        case = f"{curve.assumption} ({curve.size})"
        wanted = f"{100 * self.goal.power:g}% power"
        if needed := curve.needed(self.goal.power):
            return f"{case}: {needed:,} participants for {wanted}"
        return f"{case}: {wanted} is not reached ({last:.0%} with {largest:,} participants)"

    def _recovery_lines(self) -> Iterator[str]:
        if self.recovery:
            yield ""
            yield f"Raters who recover every category in {100 * self.goal.power:g}% of experiments"
        for scheme, points in groupby(self.recovery, lambda point: point.scheme):
            line = list(points)
            point = next((p for p in line if p.whole_tree >= self.goal.power), line[-1])
            verdict = f"{point.raters:,} ({point.whole_tree:.0%})"
            reached = point.whole_tree >= self.goal.power
            yield f"  {scheme}: {verdict if reached else f'more than {verdict}'}"
