import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from blick.cli._assumptions import NumberRange, assumption_options

if TYPE_CHECKING:
    from blick_analysis.planning import Assumptions


@click.command()
@click.argument("study", default="classic")
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the figures and tables.",
)
@click.option(
    "--by",
    metavar="COLUMN",
    multiple=True,
    help="Plan for blick fit --by with this factor, trial condition or question. Repeat it for "
    "interactions.  [default: each of the study's factors alone]",
)
@assumption_options
@click.option(
    "--power",
    "wanted",
    type=NumberRange(0.5, 0.99),
    metavar="SHARE",
    default=0.8,
    show_default=True,
    help="How often the effect should be found, and the tree recovered.",
)
@click.option(
    "--alpha",
    type=NumberRange(0.0001, 0.2),
    metavar="LEVEL",
    default=0.05,
    show_default=True,
    help="The level of the two-sided tests.",
)
@click.option(
    "--participants",
    type=click.IntRange(4, 10_000),
    metavar="N",
    help="The largest sample to try.  [default: enough for the power, up to 3000]",
)
@click.option(
    "--pairs",
    type=click.IntRange(1),
    metavar="N",
    multiple=True,
    help="Compare the study's ratings with this many pairs for each rater. Can be repeated.",
)
def power(
    study: str,
    out: Path,
    assumed: "Assumptions",
    by: tuple[str, ...],
    wanted: float,
    alpha: float,
    participants: int | None,
    pairs: tuple[int, ...],
) -> None:
    """Say how many participants and raters a study needs, by simulating it.

    STUDY is a built-in name or a path; the default is classic. The people answer as adults have
    in published studies, unless you say otherwise with --rate, --effect or --learner.
    """
    from blick.simulation.planning import plan_study
    from blick.study.loading import load_study
    from blick_analysis.planning import Goal

    goal, progress = Goal(wanted, alpha, largest=participants), sys.stderr.isatty()
    plan = plan_study(load_study(study).study, assumed, goal, by, pairs, progress)
    plan.save(out, progress=progress)
    click.echo(f"{plan.answer}\n\nFigures and tables: {out}")
