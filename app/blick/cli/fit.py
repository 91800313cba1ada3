import os
import sys
from pathlib import Path
from textwrap import fill
from typing import Any

import click
from click.core import ParameterSource

from blick_analysis.formats.errors import InputError
from blick_analysis.formats.rules import Rule, parse_rules

_PATH = click.Path(exists=True, path_type=Path)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_SENTENCE_OPTIONS = ("vectors", "train")


def _rules(
    context: click.Context, parameter: click.Parameter, given: tuple[str, ...]
) -> list[Rule]:
    try:
        return parse_rules(given)
    except InputError as error:
        raise click.BadParameter(str(error)) from error


@click.command()
@click.argument("dataset", type=_PATH)
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Folder for report.html, results.json, figures and tables.",
)
@click.option(
    "--by",
    multiple=True,
    metavar="COLUMN",
    help="Compare by a column of participants or of trials. Repeat it for interactions.",
)
@click.option(
    "--where",
    multiple=True,
    metavar="RULE",
    callback=_rules,
    help="Analyse only those who meet this, such as order=one-first or 'age>=18'. Can be repeated.",
)
@click.option(
    "--exclude",
    multiple=True,
    metavar="RULE",
    callback=_rules,
    help="Exclude those who meet this, and report the results both ways. Can be repeated.",
)
@click.option(
    "--ratings",
    type=_PATH,
    help="Build the tree from these ratings, similarity matrix or data set.",
)
@click.option("--features", type=_FILE, help="Build the tree from these feature vectors.")
@click.option(
    "--models", multiple=True, type=_FILE, help="Also compare the MODELS of this Python file."
)
@click.option("--individual", is_flag=True, help="Also fit and score the model of individuals.")
@click.option("--holdout", type=_PATH, help="Score the fitted models on this other data set.")
@click.option("--epsilon", default=0.05, show_default=True, help="The likelihood's ε.")
@click.option("--draws", default=2000, show_default=True, help="Bootstrap samples.")
@click.option("--seed", default=0, show_default=True, help="Seed for all resampling.")
@click.option("--vectors", help="Word vectors, for a data set of the sentences study.")
@click.option("--train", type=_PATH, help="Definitions to fit on, for the sentences study.")
@click.pass_context
def fit(
    context: click.Context,
    /,
    dataset: Path,
    out: Path,
    where: list[Rule],
    exclude: list[Rule],
    **options: Any,
) -> None:
    """Analyse DATASET (a folder or its zip) and write a report."""
    # The matrices are small, and threads that wait for a busy core cost more than they save.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    from blick_analysis.formats.folder import Folder

    sentences = Folder(dataset).table_name("probe_ratings") is not None
    applicable = {n: v for n, v in options.items() if (n in _SENTENCE_OPTIONS) == sentences}
    for name in options:
        if name not in applicable and context.get_parameter_source(name) != ParameterSource.DEFAULT:
            kind = "sentences" if sentences else "pictures"
            raise click.UsageError(f"--{name} does not apply to a study of {kind}, as this is.")

    if sentences:
        from blick_analysis.text import fit_study

        fit_study(dataset, out, where=where, exclude=exclude, **applicable)
    else:
        progress = sys.stderr.isatty()
        if progress or options["individual"]:
            click.echo(f"Analysing {click.format_filename(dataset)} ...", err=True)
        import blick_analysis

        results = blick_analysis.fit(
            dataset, where=where, exclude=exclude, progress=progress, **applicable
        )
        results.save(out, progress=progress)
        if results.simulated:
            click.echo("Simulated data: these answers were made by a program.\n")
        for sentence in results.findings:
            click.echo(fill(sentence, 100, initial_indent="- ", subsequent_indent="  "))
        for sentence in results.cautions:
            click.echo(fill(sentence, 100, initial_indent="Note: ", subsequent_indent="  "))
    click.echo(f"Report: {out / 'report.html'}")
