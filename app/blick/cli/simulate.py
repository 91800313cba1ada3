import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from blick.cli._assumptions import assumption_options
from blick_analysis.formats.wording import count

if TYPE_CHECKING:
    from blick_analysis.planning import Assumptions


@click.command()
@click.argument("study", default="classic")
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), help="A folder, or a .zip file."
)
@click.option(
    "--participants", type=click.IntRange(1, 100_000), metavar="N", default=36, show_default=True
)
@assumption_options
def simulate(study: str, out: Path, participants: int, assumed: "Assumptions") -> None:
    """Make a simulated data set, to try an analysis before anyone takes part.

    STUDY is a built-in name or a path; the default is classic. The people follow the paper's
    model (bayes_basic), or the pragmatic one if the study shows alternatives. With --rate or
    --effect, they are the adults that blick power plans for.
    """
    from blick.simulation.dataset import simulate_dataset
    from blick.study.loading import load_study

    loaded = load_study(study)
    description = simulate_dataset(loaded, out, participants, assumed, sys.stderr.isatty())
    people = count(participants, "SIMULATED participant")
    click.echo(f"Wrote {people} of {loaded.study.name} to {out}\nAssumed: {description}")
