"""The files with which a lab starts a study of its own."""

import re
from dataclasses import replace

import tomlkit

from blick.study.cells import variants
from blick.study.derived import table_text, trial_table
from blick.study.folders import SETTINGS_FILE, StudyFile, StudyFolder
from blick.study.loading import read_study
from blick.study.trial_table import TRIALS_FILE
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.grids import decode

# The settings whose work the table takes over.
IN_THE_TABLE = ("derived", "examples", "listed", "yes_no", "single_labellings")
_THEIR_COMMENTS = re.compile(
    rf"(?m)^(#.*\n){{1,3}}(?=(\[trials\.)?({'|'.join(IN_THE_TABLE)})\b *[]=])"
)


def files_to_edit(source: StudyFolder, with_table: bool = False) -> StudyFolder:
    """A built-in study comes without the files of `classic` that it does not use."""
    files = dict(source.files)
    if source.path is None:
        read_study(source).or_refuse(source.name)
        files = {path: file for path, file in files.items() if path in source.used}
    if with_table and not source.table("trials"):
        for path, text in _with_table(source).items():
            files[path] = StudyFile(len(text), text.encode)
    return replace(source, files=files)


def _with_table(source: StudyFolder) -> dict[str, str]:
    study = read_study(source).or_refuse(source.name).study
    if not trial_table(study):
        raise InputError(f"{source.name} has no trials with pictures to write out.")
    if any(trial_table(seen) != trial_table(study) for seen in variants(study)):
        raise InputError(
            f"The trials of {source.name} differ by condition folder: write them by hand."
        )
    text = decode(source.read(SETTINGS_FILE), SETTINGS_FILE)
    settings = tomlkit.parse(_THEIR_COMMENTS.sub("", text))
    for key in IN_THE_TABLE:
        settings.get("trials", {}).pop(key, None)
    # With a byte-order mark, Excel opens accented names rightly.
    return {TRIALS_FILE: "\ufeff" + table_text(study), SETTINGS_FILE: tomlkit.dumps(settings)}
