"""Exporting over an earlier export loses nobody, and never leaves a mixture of the two."""

import shutil
from pathlib import Path

import pytest

from blick.storage.backups import back_up, restore
from blick.storage.tables import erased
from blick_analysis.formats.errors import InputError
from tests.support.servers import Visitor
from tests.support.sites import read_csv


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def finisher(app):
    visitor = Visitor(app, "children")
    visitor.finish()
    return visitor


@pytest.mark.parametrize(("name", "form"), [("out", "csv"), ("out.zip", "psych-ds")])
def test_answers_that_a_restored_database_lacks_are_kept(site, tmp_path, name, form):
    app = site("children")
    finisher(app)
    halfway = Visitor(app, "children")
    halfway.enrol()
    back_up(app.location, tmp_path / "backup.db")
    halfway.finish()
    finisher(app)
    app.export(f"exports/{name}", form)
    before = files_in(tmp_path / "exports")
    app.database.close()
    shutil.rmtree(app.location.data)
    restore(tmp_path / "backup.db", app.location)

    restored = site("children")
    finisher(restored).withdraw()  # Someone else's withdrawal accounts for nobody who is missing.
    with pytest.raises(InputError, match="answers of 2 participants that this database does not"):
        restored.export(f"exports/{name}")
    assert files_in(tmp_path / "exports") == before


@pytest.mark.parametrize("under_0_1_0", [False, True])
def test_those_who_withdrew_since_are_removed(site, under_0_1_0):
    app = site("children")
    _, leaves = finisher(app), finisher(app)
    app.export()
    leaves.withdraw()
    if under_0_1_0:
        with app.database.write() as connection:
            connection.execute(erased.delete())
    assert len(read_csv(app.export() / "participants.csv")) == 1


def test_a_folder_that_only_a_sync_tool_has_written_to_is_empty(site, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/desktop.ini").touch()
    assert (site("children").export("out") / "participants.csv").exists()


@pytest.mark.parametrize("open_file", ["choices.csv", "participants.csv", "steps.csv"])
def test_a_table_that_is_open_in_excel_leaves_the_earlier_export_whole(
    site, tmp_path, monkeypatch, open_file
):
    app = site("children")
    finisher(app)
    out = app.export("exports/out")
    before, rename = files_in(out.parent), Path.rename
    finisher(app)

    def as_on_windows(source, target):
        if out / open_file in (source, target):
            raise PermissionError(13, "The file is being used by another process")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", as_on_windows)
    with pytest.raises(InputError, match=rf"{open_file} cannot be replaced.*close it"):
        app.export("exports/out")
    assert files_in(out.parent) == before
