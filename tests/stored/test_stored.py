"""What each release stored still opens whole.

Each zip was made by the release of its name, from simulated participants, and is never edited.
It holds a study folder (`shapes`), a database (`data`), its backup, and its studies' exports.
Participant N has the token N, padded with zeros: 5 is unfinished and 6 withdrew.
From 0.2.0 there is also a study with a trial table (`shapes-table`), and a draft of it.
"""

import zipfile
from pathlib import Path

import pytest

from blick.accounts.logins import log_in
from blick.editing.contents import folder_of, read_listing
from blick.schedule.plan import sample_plans
from blick.storage.backups import restore
from blick.storage.location import Location
from blick.study.loading import load_study, read_study
from blick_analysis import fit
from tests.support.servers import Visitor
from tests.support.sites import read_csv

SAMPLES = Path(__file__).parent


@pytest.fixture(params=sorted(SAMPLES.glob("*.zip")), ids=lambda path: path.stem)
def stored(request, tmp_path):
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(tmp_path)
    return tmp_path


def assert_exports_all_that_it_did(app, stored):
    for old in (stored / "exports").iterdir():
        new = app.export(f"new-{old.name}", study=old.name)
        for table in set(old.glob("*.csv")) - {old / "codebook.csv"}:
            for before, now in zip(read_csv(table), read_csv(new / table.name), strict=True):
                assert before.items() <= now.items()
        for picture in old.glob("pictures/*"):
            assert (new / "pictures" / picture.name).read_bytes() == picture.read_bytes()


def test_the_database_opens_and_its_people_carry_on(stored, site):
    app = site(stored / "shapes")
    assert_exports_all_that_it_did(app, stored)
    unfinished = Visitor(app, "shapes", token=f"{5:032x}")
    assert unfinished.enrol()[1]["saved"] == list(range(14))
    assert unfinished.finish()["completion"] is not None
    assert Visitor(app, "shapes", token=f"{6:032x}").enrol()[0] == 410
    assert log_in(app.database, "admin", "a stored password")


def test_the_backup_restores(stored, site, either_database):
    (stored / "data").rename(stored / "lost")
    restore(stored / "backup.db", Location(stored / "data", either_database))
    assert_exports_all_that_it_did(site(stored / "shapes", url=either_database), stored)


def test_the_study_folder_keeps_its_design(stored):
    plans = sample_plans(load_study(str(stored / "shapes")).study)
    assert [len(plan) for plan in plans] == [46] * 4


def test_the_export_is_analysed(stored):
    results = fit(stored / "exports/shapes", draws=100)
    assert results.simulated
    assert list(results.generalization.query("kind == 'one'")["n"]) == [3] * 4


@pytest.mark.parametrize("stored", [SAMPLES / "0.2.0.zip"], indirect=True)
def test_a_draft_and_a_versions_files_are_the_folder_that_they_came_from(stored, site):
    study = load_study(str(stored / "shapes-table")).study
    with site(stored / "shapes").database.read() as connection:
        for source in (("shapes-draft", None), ("shapes-table", 1)):
            folder = folder_of(connection, study.name, read_listing(connection, *source))
            assert read_study(folder).or_refuse(study.name).study == study
