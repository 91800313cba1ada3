"""The designs of docs/designs.md, built as a lab would: their files over a copy of classic."""

from pathlib import Path
from shutil import copytree

from blick.study.folders import built_in, copy_study

FOLDER = Path(__file__).parents[2] / "docs/designs"
DESIGNS = sorted(path.name for path in FOLDER.iterdir() if path.is_dir())


def build(name, parent):
    copy_study(built_in("classic"), parent / name)
    return copytree(FOLDER / name, parent / name, dirs_exist_ok=True)
