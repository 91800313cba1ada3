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
    help="classic, online, children, order-effects, sentences, or a study's folder.",
)
def new(folder: Path, source: str) -> None:
    """Make an editable copy of a study. The folder's name becomes the study's."""
    from blick.study.folders import copy_study, find_study

    copy_study(find_study(source), folder)
    typed = f'"{folder}"' if " " in str(folder) else folder
    click.echo(f"Copied {source} to {folder}. Edit {folder / 'study.toml'}, then run:")
    click.echo(f"  blick check {typed}\n  blick serve {typed}")
