"""The options of `blick fit` that the dashboard offers, and which of them suit a study."""

from dataclasses import dataclass, field

import sqlalchemy as sa

from blick.export.codebook import PARTICIPANTS_FILE, codebook
from blick.monitoring.coverage import rated_objects
from blick.monitoring.findings import has_plots
from blick.participation.catalogue import Catalogue, list_versions
from blick.participation.flags import FLAGS
from blick.storage.tables import studies
from blick.study.cells import compared_factors
from blick.study.definition import Study
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.rules import parse_rule
from blick_analysis.formats.tables import column_name
from blick_analysis.formats.wording import listing

FLAG_RULES = [f"flags={flag}" for flag in FLAGS]
# Kinds of question whose answers sort people into no groups.
_UNGROUPED = ("text", "multiple")
MAX_COMPARISONS = 4
MAX_RULES = 50
MAX_RULE_LENGTH = 200


@dataclass(frozen=True)
class ReportOptions:
    by: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    # Another study in the database, whose ratings give the tree.
    ratings: str | None = None
    individual: bool = False

    def arguments(self) -> list[str]:
        """All but `--ratings`, which needs an export first. `=` keeps a value from being a flag."""
        return [
            *(f"--by={column}" for column in self.by),
            *(f"--exclude={rule}" for rule in self.exclude),
            *["--individual"] * self.individual,
        ]


@dataclass(frozen=True)
class Offer:
    """All options but exclusions are about choices after examples."""

    # Those that a rule may name.
    columns: list[str]
    # Columns with their descriptions.
    comparisons: dict[str, str] = field(default_factory=dict)
    raters: list[str] = field(default_factory=list)
    individual: bool = False

    def check(self, options: ReportOptions) -> None:
        if len(options.by) > MAX_COMPARISONS:
            raise InputError(f"Compare by at most {MAX_COMPARISONS} columns at once.")
        if unknown := [column for column in options.by if column not in self.comparisons]:
            raise InputError(f"This study cannot be compared by {listing(unknown)}.")
        if len(options.exclude) > MAX_RULES:
            raise InputError(f"Give at most {MAX_RULES} rules.")
        for text in options.exclude:
            if len(text) > MAX_RULE_LENGTH:
                raise InputError(f"A rule has at most {MAX_RULE_LENGTH} characters.")
            if (column := parse_rule(text).column) not in map(column_name, self.columns):
                known = ", ".join(self.columns)
                raise InputError(f"In {text!r}, {column} is no column. There are: {known}.")
        if options.ratings and options.ratings not in self.raters:
            raise InputError(f"{options.ratings} has no ratings of this study's objects.")
        if options.individual and not self.individual:
            raise InputError("The model of individuals needs choices among pictures.")


def read_offer(connection: sa.Connection, catalogue: Catalogue, study: Study) -> Offer:
    """Of all the study's versions, since the report has the people of all."""
    numbers = [row.number for row in list_versions(connection, study.name)]
    versions = [catalogue.version(connection, study.name, number).study for number in numbers]
    columns = {column.name: column.description for column in codebook(versions)[PARTICIPANTS_FILE]}
    factors = {factor["name"]: factor["description"] for factor in compared_factors(versions)}
    if not any(map(has_plots, versions)):
        return Offer(list(columns | factors))
    covariates = [
        *(q.name for each in versions for q in each.settings.questions if q.type not in _UNGROUPED),
        *(name for each in versions for name in each.settings.recruitment.keep_parameters),
        *["version"] * (len(versions) > 1),
        "touch",
    ]
    others = sa.select(studies.c.name, studies.c.version).where(studies.c.name != study.name)
    return Offer(
        list(columns | factors),
        factors | {name: columns[name] for name in covariates if name in columns},
        raters=[
            name
            for name, number in sorted(connection.execute(others).all())
            if _rates_objects_of(study, catalogue.version(connection, name, number).study)
        ],
        individual=True,
    )


def _rates_objects_of(study: Study, other: Study) -> bool:
    needed = {item.rated_as or item.name for item in study.objects.values()}
    return bool(rated_objects(other)) and needed <= other.objects.keys()
