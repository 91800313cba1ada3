import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from blick.cli._assumptions import NumberRange, assumption_options

if TYPE_CHECKING:
    from blick.simulation.population import Assumptions


@click.command()
@click.argument("study", default="classic")
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the figures and tables.",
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
    wanted: float,
    alpha: float,
    participants: int | None,
    pairs: tuple[int, ...],
) -> None:
    """Say how many participants and raters a study needs, by simulating it.

    STUDY is a built-in name or a path; the default is classic.
    """
    from blick.simulation.planning import plan_study
    from blick.study.loading import load_study
    from blick_analysis.planning.power import Goal

    goal, progress = Goal(wanted, alpha, largest=participants), sys.stderr.isatty()
    outlook = plan_study(load_study(study).study, assumed, goal, pairs, progress)
    outlook.save(out, progress=progress)
    click.echo(f"{outlook.answer}\n\nFigures and tables: {out}")
