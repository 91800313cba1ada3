from pathlib import Path

import click


@click.command()
@click.argument("study")
@click.option(
    "--sheet",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write the contact sheet.  [default: NAME-contact-sheet.png]",
)
def check(study: str, sheet: Path | None) -> None:
    """Name every mistake in a study, or else print its design and draw its pictures."""
    from blick.schedule.review import design_lines, review
    from blick.study.contact_sheet import draw_contact_sheet
    from blick.study.folders import find_study

    reading = review(find_study(study))
    loaded = reading.or_refuse(study)
    click.echo("\n".join(design_lines(loaded.study, reading.problems)))
    if loaded.study.objects:
        sheet = sheet or Path(f"{loaded.study.name}-contact-sheet.png")
        draw_contact_sheet(loaded, sheet)
        click.echo(f"Contact sheet: {sheet}")
