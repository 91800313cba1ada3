"""What planning found, as a plain answer, tables and figures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from blick_analysis.formats.wording import count
from blick_analysis.output import save_figures, save_tables
from blick_analysis.planning.power import NULL, Curve, Goal
from blick_analysis.planning.recovery import Recovery

_NAMES = ("power", "tree_recovery")


class Part(NamedTuple):
    """The tests that are made together. The title's `brief` form heads their figure."""

    title: str
    brief: str
    curves: Sequence[Curve]
    notes: Sequence[str]


@dataclass(frozen=True)
class Plan:
    """`notes` say what was assumed, and why a part is missing if one is."""

    notes: Sequence[str]
    goal: Goal
    parts: Sequence[Part]
    recovery: Sequence[Recovery]

    @property
    def curves(self) -> list[Curve]:
        return [curve for part in self.parts for curve in part.curves]

    @property
    def answer(self) -> str:
        return "\n".join([*self.notes, *self._power_lines(), *self._recovery_lines()])

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {}
        if self.curves:
            table = pd.concat(pd.DataFrame(curve._asdict()) for curve in self.curves)
            del table["name"]
            runs, size = table.pop("runs"), table.pop("size")
            error = np.sqrt(table["power"] * (1 - table["power"]) / runs)
            tables["power"] = table.assign(standard_error=error, runs=runs, size=size).round(4)
        if self.recovery:
            tables["tree_recovery"] = pd.DataFrame(self.recovery).round(4)
        return tables

    def save(self, out: Path, *, progress: bool = False) -> None:
        from blick_analysis.planning.figures import power_figure, recovery_figure

        figures = {}
        if panels := {part.brief: part.curves for part in self.parts if part.curves}:
            figures["power"] = power_figure(panels, self.goal)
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
        for part in self.parts:
            yield from ("", part.title)
            yield from (f"  {line}" for line in (*map(self._verdict, part.curves), *part.notes))

    def _verdict(self, curve: Curve) -> str:
        largest, last = count(curve.participants[-1], "participant"), curve.power[-1]
        if curve.assumption == NULL:
            return f"{NULL}: {last:.1%} false positives with {largest}"
        case, wanted = f"{curve.case} ({curve.size})", f"{100 * self.goal.power:g}% power"
        if needed := curve.needed(self.goal.power):
            return f"{case}: {count(needed, 'participant')} for {wanted}"
        return f"{case}: {wanted} is not reached ({last:.0%} with {largest})"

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
