"""What `fit` found, as data frames, sentences, figures and files."""

from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from PIL.Image import Image

from blick_analysis.dataset.loading import Dataset
from blick_analysis.dataset.selection import Selection
from blick_analysis.formats.folder import sha256
from blick_analysis.formats.pictures import thumbnails
from blick_analysis.models.paper import prior
from blick_analysis.output import plain
from blick_analysis.stats.groups import Groups
from blick_analysis.stats.summary import Summary
from blick_analysis.tree.hierarchy import Category, Tree, stand_ins
from blick_analysis.tree.reliability import Reliability

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from blick_analysis.individual import IndividualResults


@dataclass(repr=False, eq=False)
class Results:
    """`dataset` is the part that was analysed. Without choices, there is no `summary`."""

    dataset: Dataset
    selection: Selection
    ratings: pd.DataFrame
    tree: Tree
    reliability: Reliability | None
    simulated: bool
    options: dict[str, Any]
    hashes: dict[str, str]
    summary: Summary | None = None
    sensitivity: pd.DataFrame = field(default_factory=pd.DataFrame)
    groups: Groups | None = None
    individual: "IndividualResults | None" = None

    def __repr__(self) -> str:
        return "\n".join([*self.findings, *self.cautions])

    @property
    def generalization(self) -> pd.DataFrame:
        """The 16 cells: `kind`, `match`, `n`, `mean`, `low`, `high`, and each model's value."""
        return self.summary.generalization if self.summary else pd.DataFrame()

    @property
    def models(self) -> pd.DataFrame:
        """Each model's `r2` and `rmse`, and `beta`, with intervals."""
        return self.summary.models if self.summary else pd.DataFrame()

    @property
    def nodes(self) -> pd.DataFrame:
        """The hypotheses, lowest first."""
        tree = self.tree
        nodes = range(len(tree.heights))
        return pd.DataFrame(
            {
                "node": nodes,
                "parent": pd.array([*tree.parents[:-1].tolist(), None], dtype="Int64"),
                "height": tree.heights,
                "prior": prior(tree),
                "support": self.reliability.support if self.reliability else np.nan,
                "size": tree.members.sum(axis=1),
                "members": ["|".join(tree.names(node)) for node in nodes],
            }
        )

    @property
    def categories(self) -> pd.DataFrame:
        """The node that stands for each category, and how well."""
        categories = pd.DataFrame(self.tree.categories, columns=list(Category._fields))
        return categories.join(self.nodes[["height", "prior", "support"]], on="node")

    @property
    def analysed(self) -> pd.DataFrame:
        """The rows of participants.csv for those whose choices were analysed."""
        people = self.selection.kept
        names = self.summary.answers.participants if self.summary else []
        return people[people["participant"].isin(names)]

    @property
    def participants(self) -> dict[str, Any]:
        """Everyone in the data set, by what became of their choices."""
        analysed = len(self.analysed)
        kept, left_out = len(self.selection.kept), self.selection.left_out
        return {
            "total": kept + sum(left_out.values()),
            "analysed": analysed,
            "left_out": {**left_out, "no_choices": kept - analysed},
            "exclusion_reasons": self.selection.exclusion_reasons,
            **{gone: n for gone in ("withdrawn", "deleted") if (n := self.dataset.study.get(gone))},
        }

    @property
    def unrated(self) -> list[str]:
        """The objects that a tree from ratings has without any rating of their own."""
        rated = self.reliability.objects if self.reliability else self.tree.objects
        return sorted(set(self.tree.objects) - set(rated))

    @property
    def stand_ins(self) -> dict[str, str]:
        """For each unrated object, the rated one that places it, or "" if only the root has it."""
        placed = stand_ins(self.dataset.items, self.reliability.objects if self.reliability else ())
        return {name: placed.get(name, "") for name in self.unrated}

    @cached_property
    def pictures(self) -> tuple[dict[str, Image], list[str]]:
        return thumbnails(self.dataset)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table that `save` writes, by name."""
        tables = {"tree": self.nodes, "categories": self.categories}
        if summary := self.summary:
            tables |= {
                "generalization": summary.generalization,
                "generalization_by_domain": summary.by_domain,
                "generalization_mixed": summary.mixed[summary.mixed["n"] > 0],
                "models": summary.models,
                "gradient_tests": summary.gradient,
                "suspicious_coincidence": pd.DataFrame([summary.coincidence]),
                "sensitivity": self.sensitivity,
                "participant_rates": summary.answers.rate_table(),
            }
        if self.groups:
            tables["groups"] = self.groups.table
            tables["generalization_by_group"] = self.groups.generalization
        if self.individual:
            tables |= self.individual.tables
        return {name: table for name, table in tables.items() if not table.empty}

    @property
    def findings(self) -> list[str]:
        from blick_analysis.report.findings import findings

        return findings(self)

    @property
    def cautions(self) -> list[str]:
        from blick_analysis.report.cautions import cautions

        return cautions(self)

    @property
    def data_hash(self) -> str:
        """The SHA-256 of the input files' hashes, listed as `sha256sum` would."""
        listed = "".join(f"{digest}  {name}\n" for name, digest in sorted(self.hashes.items()))
        return sha256(listed.encode("utf-8", "replace"))

    def figures(self) -> dict[str, "Figure"]:
        from blick_analysis.figures.gallery import draw_all

        return draw_all(self)

    def save(self, out: str | Path, *, progress: bool = False) -> Path:
        """Write report.html, results.json, figures/ and tables/. Returns the report's path."""
        from blick_analysis.report.writer import write_report

        return write_report(self, Path(out), progress=progress)

    def to_json(self) -> dict[str, Any]:
        """The content of results.json. What the data do not define is None."""
        results: dict[str, Any] = {
            "simulated": self.simulated,
            "findings": self.findings,
            "cautions": self.cautions,
            "participants": self.participants,
        }
        if self.summary:
            results |= self.summary.to_json()
            results["sensitivity"] = self.sensitivity.to_dict("records")
        if self.groups:
            results["by"] = self.groups.to_json()
        if self.individual:
            results |= self.individual.to_json()
        results["tree"] = self._tree_json()
        results["provenance"] = {
            "version": version("blick"),
            "data_sha256": self.data_hash,
            "files": self.hashes,
            "options": self.options,
        }
        return dict(plain(results))

    def _tree_json(self) -> dict[str, Any]:
        nodes = self.nodes.drop(columns=["node", "size"]).to_dict("records")
        tree: dict[str, Any] = {
            "source": self.tree.source,
            "nodes": [node | {"members": self.tree.names(i)} for i, node in enumerate(nodes)],
            "categories": [category._asdict() for category in self.tree.categories],
        }
        if self.reliability:
            facts = (
                "raters",
                "judgments",
                "pairs",
                "rated_pairs",
                "coverage",
                "split_half",
                "draws",
            )
            tree |= {name: getattr(self.reliability, name) for name in facts}
        return tree
