"""A study of version 0.1.0 gives the plans that it gave then."""

import json
import sqlite3
import zipfile
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import msgspec
import pytest

from blick.schedule.plan import schedule
from blick.study.definition import Study
from blick.study.loading import load_study

# Made by version 0.1.0 itself, with `digest_of` below: never make them again with a later one.
PINNED = json.loads(Path(__file__).with_name("plans-0.1.0.json").read_bytes())


def digest_of(study, slots):
    plans = [msgspec.to_builtins(schedule(study, slot, 7919 * slot + 1)) for slot in slots]
    return sha256(json.dumps(plans, sort_keys=True).encode()).hexdigest()


@pytest.mark.parametrize("name", PINNED["cases"])
def test_the_same_slot_and_seed_give_the_same_plan(name):
    case = PINNED["cases"][name]
    materials = PINNED["materials"][case["settings"].get("task", "pictures")]
    study = Study(name=name, settings=case["settings"], texts={}, pages={}, **materials)
    assert study.digest() == case["version"]
    assert digest_of(study, range(*case["slots"])) == case["plans"]


def test_an_unchanged_folder_is_the_version_that_it_was(tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "stored/0.1.0.zip") as archive:
        archive.extractall(tmp_path)
    with closing(sqlite3.connect(tmp_path / "data/blick.db")) as database:
        query = "SELECT digest, definition FROM versions WHERE study = 'shapes' ORDER BY number"
        digest, definition = database.execute(query).fetchall()[-1]
    folder, stored = (
        load_study(str(tmp_path / "shapes")).study,
        Study.model_validate_json(definition),
    )
    assert (folder.digest(), stored.digest()) == (digest, digest)
