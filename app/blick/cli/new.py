from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--from",
    "source",
    metavar="STUDY",
    default="classic",
    show_default=True,
    help="classic, online, children, order-effects, contrast, sampling, norming, sentences, or a "
    "study's folder.",
)
@click.option("--trials", is_flag=True, help="Write the study's trials out as trials.csv, to edit.")
def new(folder: Path, source: str, trials: bool) -> None:
    """Make an editable copy of a study. The folder's name becomes the study's."""
    from blick.study.copies import files_to_edit
    from blick.study.folders import copy_study, find_study

    copy_study(files_to_edit(find_study(source), with_table=trials), folder)
    typed = f'"{folder}"' if " " in str(folder) else folder
    edit = folder / ("trials.csv" if trials else "study.toml")
    click.echo(f"Copied {source} to {folder}. Edit {edit}, then run:")
    click.echo(f"  blick check {typed}\n  blick serve {typed}")
