"""Everything that is estimated from one group's choices, with bootstrap intervals."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from blick_analysis.arrays import Floats
from blick_analysis.bootstrap import interval, interval_over_trees, resamples
from blick_analysis.formats.taxonomy import KINDS, MATCHES, MIXED
from blick_analysis.models.paper import BETA_RANGE, MODELS
from blick_analysis.stats.cells import CELLS, CellAnswers, means
from blick_analysis.stats.effects import (
    COINCIDENCE_CELLS,
    coincidence_d,
    coincidence_test,
    gradient_tests,
)
from blick_analysis.stats.fitting import CellFitter, Fits, r_squared
from blick_analysis.tree.hierarchy import Tree
from blick_analysis.tree.reliability import ResampledTrees

EPSILONS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
# Every tree from ratings has its lowest node put at height 0, and ratings crowd at the top of the
# scale. Resampling cannot see what that does to β: these factors, down and up, allow for it.
# benchmarks/verdicts.py measures the result.
_TREE_MARGINS = (1.4, 1.6)
_ENDS = ("low", "high")


@dataclass(frozen=True)
class Summary:
    """`low` and `high` bound 95% intervals. What the data do not define is NaN."""

    answers: CellAnswers
    generalization: pd.DataFrame
    by_domain: pd.DataFrame
    mixed: pd.DataFrame
    models: pd.DataFrame
    gradient: pd.DataFrame
    coincidence: dict[str, Any]
    noise_ceiling: float
    d_draws: Floats

    def cell(self, kind: str, match: str, column: str = "mean") -> float:
        return float(self.generalization[column].iloc[CELLS.index((kind, match))])

    @property
    def cells_asked(self) -> int:
        return int((self.generalization["n"] > 0).sum())

    def model(self, name: str) -> dict[str, Any]:
        return {str(key): value for key, value in self.models.iloc[MODELS.index(name)].items()}

    def to_json(self) -> dict[str, Any]:
        def by_cell(*columns: str) -> dict[str, Any]:
            def entry(kind: str, match: str) -> Any:
                values = [self.cell(kind, match, column) for column in columns]
                return values if len(values) > 1 else values[0]

            return {kind: {match: entry(kind, match) for match in MATCHES} for kind in KINDS}

        def model(name: str) -> dict[str, Any]:
            row = self.model(name)
            fit = {"r2": row["r2"], "r2_interval": [row["r2_low"], row["r2_high"]]}
            if name == "bayes_basic":
                fit |= {"beta": row["beta"], "beta_interval": [row["beta_low"], row["beta_high"]]}
            return fit | {"rmse": row["rmse"], "predicted": by_cell(name)}

        coincidence = dict(self.coincidence)
        for name in ("d", "difference"):
            coincidence[f"{name}_interval"] = [coincidence.pop(f"{name}_{end}") for end in _ENDS]
        return {
            "generalization": by_cell("mean"),
            "generalization_intervals": by_cell(*_ENDS),
            "models": {name: model(name) for name in MODELS},
            "noise_ceiling": self.noise_ceiling,
            "suspicious_coincidence": coincidence,
            "gradient_tests": self.gradient.to_dict("records"),
        }


def summarise(
    answers: CellAnswers,
    tree: Tree,
    trees: ResampledTrees | None = None,
    *,
    epsilon: float,
    draws: int,
    random: np.random.Generator,
    progress: bool = False,
) -> Summary:
    """Resample participants. If there are `trees`, the models get another one in each draw."""
    fitter = CellFitter(answers)
    rates = answers.rates()
    everyone = np.ones((1, len(rates)))
    fit = fitter.fit(tree, everyone, epsilon)
    domains = {domain: answers.rates(domain) for domain in answers.domains}
    mixed = answers.mixed_rates()

    batches: dict[Any, list[Floats]] = defaultdict(list)
    unused_trees = iter(trees or ())
    for weights in resamples(len(rates), draws, random, progress):
        observed = means(rates, weights)
        found: list[tuple[Any, Floats]] = [
            ("cells", observed),
            ("d", coincidence_d(rates, weights)),
            ("ceiling", r_squared(observed, fit.observed)),
            (MIXED, means(mixed, weights)),
            *((("domain", name), means(values, weights)) for name, values in domains.items()),
        ]
        samples = zip(weights[:, None], unused_trees, strict=False) if trees else [(weights, tree)]
        for counted, own_tree in samples:
            again = fitter.fit(own_tree, counted, epsilon)
            found += [("beta", again.beta), *again.r2.items()]
        for key, values in found:
            # Resampling one person gives that person again, which is no measure of uncertainty.
            batches[key].append(values if len(rates) > 1 else np.full_like(values, np.nan))
    drawn = {key: np.concatenate(values) for key, values in batches.items()}

    models = _model_table(fit, drawn, over_trees=bool(trees))
    cells = _cell_table(CELLS, rates, drawn["cells"])
    one, three = (cells.iloc[cell] for cell in COINCIDENCE_CELLS)
    by_domain = {
        name: _cell_table(CELLS, values, drawn["domain", name]) for name, values in domains.items()
    }
    test = coincidence_test(rates)
    return Summary(
        answers=answers,
        generalization=cells.assign(**{name: fit.predicted[name][0] for name in MODELS}),
        by_domain=stacked(by_domain, "domain"),
        mixed=_cell_table(tuple((MIXED, match) for match in MATCHES), mixed, drawn[MIXED]),
        models=models,
        gradient=gradient_tests(rates),
        coincidence={
            **_estimate("d", coincidence_d(rates, everyone)[0], interval(drawn["d"])),
            **_estimate("difference", test.difference, (test.low, test.high)),
            **{name: float(getattr(test, name)) for name in ("statistic", "df", "p")},
            "mean_one": float(one["mean"]),
            "mean_three": float(three["mean"]),
            "n_one": int(one["n"]),
            "n_three": int(three["n"]),
        },
        noise_ceiling=_mean(drawn["ceiling"]),
        d_draws=drawn["d"],
    )


def sensitivity(answers: CellAnswers, tree: Tree, epsilon: float) -> pd.DataFrame:
    """Each model's R², and β, over a range of ε."""
    fitter = CellFitter(answers)
    fits = {value: fitter.fit(tree, epsilon=value) for value in sorted({*EPSILONS, epsilon})}
    return pd.DataFrame(
        {"epsilon": value, **{name: fit.r2[name][0] for name in MODELS}, "beta": fit.beta[0]}
        for value, fit in fits.items()
    )


def stacked(tables: dict[str, pd.DataFrame], column: str) -> pd.DataFrame:
    """One table, with each part's name in a first column."""
    if not tables:
        return pd.DataFrame()
    return pd.concat(tables, names=[column]).reset_index(level=0).reset_index(drop=True)


def _cell_table(cells: tuple[tuple[str, str], ...], rates: Floats, draws: Floats) -> pd.DataFrame:
    table = pd.DataFrame(cells, columns=["kind", "match"])
    table["n"] = (~np.isnan(rates)).sum(axis=0)
    table["mean"] = means(rates, np.ones((1, len(rates))))[0]
    table[["low", "high"]] = [interval(column) for column in draws.T]
    table.loc[table["n"] < 2, ["low", "high"]] = np.nan
    return table


def _model_table(fit: Fits, drawn: dict[Any, Floats], *, over_trees: bool) -> pd.DataFrame:
    def bounds(value: float, draws: Floats, margins: Iterable[float] = (0, 0)) -> Floats:
        return np.array(
            interval_over_trees(value, draws, margins) if over_trees else interval(draws)
        )

    rows = []
    for name in MODELS:
        r2, misses = fit.r2[name][0], (fit.predicted[name] - fit.observed)[0]
        row = {"model": name, **_estimate("r2", r2, bounds(r2, drawn[name]).clip(0, 1))}
        row["rmse"] = np.sqrt(_mean(misses**2))
        if name == "bayes_basic":
            logs = bounds(np.log(fit.beta[0]), np.log(drawn["beta"]), np.log(_TREE_MARGINS))
            row |= _estimate("beta", fit.beta[0], np.exp(logs).clip(*BETA_RANGE))
        rows.append(row)
    return pd.DataFrame(rows)


def _estimate(name: str, value: Any, bounds: Iterable[Any]) -> dict[str, float]:
    low, high = (np.nan, np.nan) if np.isnan(value) else bounds
    return {name: float(value), f"{name}_low": float(low), f"{name}_high": float(high)}


def _mean(values: Floats) -> float:
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else np.nan
