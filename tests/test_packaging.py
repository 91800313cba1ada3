"""A wheel of blick holds everything, and works from any folder."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.programs import find_program

ROOT = Path(__file__).parents[1]
PACKAGES = {
    "app/blick": "blick",
    "analysis/blick_analysis": "blick_analysis",
    **{name: f"blick_{name}" for name in ("templates", "static", "stimuli", "migrations")},
}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    uv = find_program("uv")
    work = tmp_path_factory.mktemp("wheel")
    for folder in PACKAGES:
        shutil.copytree(ROOT / folder, work / "source" / folder)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, work / "source")
    subprocess.run([uv, "build", "-q", "--wheel", "-o", work, work / "source"], check=True)
    with zipfile.ZipFile(next(work.glob("*.whl"))) as wheel:
        wheel.extractall(work / "installed")
    return work / "installed"


def files(folder):
    return {
        path.relative_to(folder)
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def test_the_wheel_holds_every_file_and_runs_beside_an_analysts_own_modules(installed, tmp_path):
    for folder, package in PACKAGES.items():
        assert files(installed / package) == files(ROOT / folder)
    for name in ("analysis.py", "app.py"):
        (tmp_path / name).write_text("raise SystemExit('an analyst’s own script')", "utf-8")

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(installed)}
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert str(installed) in python("-c", "import blick_stimuli; print(blick_stimuli.__file__)")
    assert "no mistakes found" in python("-m", "blick", "check", "sentences")
