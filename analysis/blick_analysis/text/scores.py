"""What `blick text evaluate` reports: figures for JSON, the slides' table, each item's score."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from blick_analysis.formats.errors import InputError
from blick_analysis.formats.wording import count, decimal, proportion
from blick_analysis.output import plain, save_figures, save_json, save_tables
from blick_analysis.text import evaluation
from blick_analysis.text.learners import is_fitted, make_learner, usable_definitions
from blick_analysis.text.space import Space
from blick_analysis.text.tasks import Chimera, Definition
from blick_analysis.text.tokens import SLOT


@dataclass(frozen=True)
class Scores:
    """`results` has the first learner's figures at its top, and everyone's under `learners`."""

    results: dict[str, Any]
    table: pd.DataFrame
    items: pd.DataFrame
    caption: str

    def __str__(self) -> str:
        return f"{self.table.to_string(index=False)}\n\n{self.caption}"

    def json_text(self) -> str:
        return json.dumps(plain(self.results), indent=2)

    def save(self, out: Path) -> None:
        from blick_analysis.text import figures

        if self.results["task"] == "definitions":
            plot = {"ranks": figures.binned_ranks(self.items, self.results["vocabulary_size"])}
        else:
            levels = {name: one["files"] for name, one in self.results["learners"].items()}
            plot = {"agreement": figures.agreement(levels, "File")}
        save_figures(plot | {"table": figures.table(self.table)}, out, simulated=False)
        save_tables({"scores": self.table, "items": self.items}, out)
        save_json(self.results, out)


def score_definitions(
    space: Space,
    definitions: Sequence[Definition],
    learners: Sequence[str],
    train: Sequence[Definition] = (),
    seed: int = 0,
) -> Scores:
    """Words that the space lacks have no true vector to find, so they count only in coverage."""
    scored = [definition for definition in definitions if definition.word in space.row_of]
    if not scored:
        raise InputError(f"{space.name} has none of the defined words, so none can be ranked.")
    words = [definition.word for definition in scored]
    hidden = set(words)
    made = {name: make_learner(name, space, train, hidden) for name in learners}
    ranks = {name: evaluation.definition_ranks(made[name], space, scored, seed) for name in made}
    figures = {
        name: evaluation.estimate("mrr", 1 / found, np.mean, seed)
        | evaluation.estimate("median_rank", found, np.median, seed)
        for name, found in ranks.items()
    }
    facts = {
        "items": len(definitions),
        "scored": len(scored),
        "coverage": len(scored) / len(definitions),
        "context_coverage": evaluation.context_coverage(space, [d.sentence for d in scored]),
        "unknown_words": [d.word for d in definitions if d.word not in space.row_of],
    }
    results = _results("definitions", space, figures, train, hidden, seed) | facts
    table = pd.DataFrame(
        {
            "Learner": name,
            "MRR": _shown(one, "mrr", 3 if one["mrr"] >= 0.01 else 5),
            "Median rank": _shown(one, "median_rank", 1).replace(".0", ""),
        }
        for name, one in figures.items()
    )
    covered = f"{len(scored):,} of {len(definitions):,} defined words"
    return Scores(
        results, table, pd.DataFrame({"word": words, **ranks}), _caption(results, covered)
    )


def score_chimeras(
    space: Space,
    files: Mapping[str, Sequence[Chimera]],
    learners: Sequence[str],
    train: Sequence[Definition] = (),
    seed: int = 0,
) -> Scores:
    """ρ for each file, and over the items of them all."""
    chimeras = [chimera for file in files.values() for chimera in file]
    probes = [probe for chimera in chimeras for probe in chimera.ratings]
    known = sum(probe in space.row_of for probe in probes)
    if not known:
        raise InputError(f"{space.name} has none of the probes, so nothing can be compared.")
    items = pd.DataFrame(
        {"file": name, "item": chimera.name} for name, file in files.items() for chimera in file
    )
    figures = {}
    for name, learner in {name: make_learner(name, space, train) for name in learners}.items():
        cosines = evaluation.probe_cosines(learner, space, chimeras, seed)
        items[name] = list(map(evaluation.agreement, cosines, chimeras))
        figures[name] = evaluation.mean_rho(items[name], items["item"], seed) | {
            "files": {
                str(file): evaluation.mean_rho(rows[name], rows["item"], seed)
                for file, rows in items.groupby("file", sort=False)
            }
        }
    sentences = [sentence for chimera in chimeras for sentence in chimera.sentences]
    facts = {
        "items": len(chimeras),
        "items_without_slot": sum(all(SLOT not in s for s in c.sentences) for c in chimeras),
        "coverage": known / len(probes),
        "context_coverage": evaluation.context_coverage(space, sentences),
        "unknown_words": sorted({probe for probe in probes if probe not in space.row_of}),
    }
    results = _results("chimeras", space, figures, train, set(), seed) | facts
    table = pd.DataFrame(
        {"Learner": name}
        | {f"rho, {file}": _shown(level, "rho", 3) for file, level in one["files"].items()}
        | ({"rho, all": _shown(one, "rho", 3)} if len(files) > 1 else {})
        for name, one in figures.items()
    )
    return Scores(results, table, items, _caption(results, f"{known:,} of {len(probes):,} probes"))


def name_files(files: Mapping[Path, Sequence[Chimera]]) -> dict[str, Sequence[Chimera]]:
    """Call each file by its items' usual length, or by its path if two would share that name."""
    names = [
        count(int(np.median([len(chimera.sentences) for chimera in file])), "sentence")
        for file in files.values()
    ]
    distinct = names if len(set(names)) == len(names) else map(str, files)
    return dict(zip(distinct, files.values(), strict=True))


def _results(
    task: str,
    space: Space,
    figures: Mapping[str, dict[str, Any]],
    train: Sequence[Definition],
    hidden: set[str],
    seed: int,
) -> dict[str, Any]:
    first = next(iter(figures))
    fitted = train and any(map(is_fitted, figures))
    return {
        "task": task,
        "learner": first,
        **figures[first],
        "learners": figures,
        "vectors": space.name,
        "vocabulary_size": len(space.words),
        "fitted_on": len(usable_definitions(space, train, hidden)) if fitted else 0,
        "seed": seed,
    }


def _shown(figures: Mapping[str, Any], name: str, digits: int) -> str:
    show = decimal if name == "median_rank" else proportion
    value, low, high = (show(x, digits) for x in (figures[name], *figures[f"{name}_interval"]))
    # Plain signs, for terminals that have only ASCII.
    return f"{value} [{low}; {high}]".replace("−", "-").replace("–", "-")


def _caption(results: Mapping[str, Any], covered: str) -> str:
    fitted = f"\nFitted on {results['fitted_on']:,} definitions." if results["fitted_on"] else ""
    return (
        f"Brackets hold 95% bootstrap intervals over items.{fitted}\n"
        f"{results['vectors']} has {results['vocabulary_size']:,} words. It covers {covered} "
        f"and {results['context_coverage']:.1%} of context words."
    )
