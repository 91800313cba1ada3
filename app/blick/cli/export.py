from pathlib import Path

import click

from blick.cli._options import location_options
from blick.storage.location import Location


@click.command()
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--study", metavar="NAME", help="Needed where several studies have participants.")
@location_options
@click.option(
    "--format",
    "form",
    type=click.Choice(["csv", "psych-ds", "excel", "payments"]),
    help="csv (the default) is what `blick fit` reads. payments lists the recruiters' ids.",
)
@click.option("--previews", is_flag=True, help="Include previews, marked as such.")
def export(
    out: Path, study: str | None, location: Location, form: str | None, previews: bool
) -> None:
    """Write a study's data set. Safe while the study runs.

    OUT is a folder, a .zip file or an .xlsx file.
    """
    from blick.export.formats import export_study
    from blick.storage.schema import opened

    form = form or ("excel" if out.suffix.lower() == ".xlsx" else "csv")
    with opened(location) as database:
        written = export_study(database, study, out, form, previews=previews)
    click.echo(f"Wrote {written} to {out}")
