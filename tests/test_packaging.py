"""A wheel of blick holds everything, and works from any folder."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging import tags
from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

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


@pytest.mark.parametrize(
    ("system", "machine", "platforms", "extras", "to_build"),
    [
        ("win32", "AMD64", ["win_amd64"], ["--all-extras"], set()),
        # The README has Windows for ARM run an x86 Python, which may still report its machine.
        ("win32", "ARM64", ["win_amd64"], ["--all-extras"], set()),
        ("win32", "ARM64", ["win_arm64"], [], {"granian"}),
        ("darwin", "x86_64", list(tags.mac_platforms((13, 0), "x86_64")), ["--all-extras"], set()),
        ("darwin", "arm64", list(tags.mac_platforms((14, 0), "arm64")), ["--all-extras"], set()),
    ],
)
def test_the_locked_libraries_need_no_compiler_elsewhere(
    system, machine, platforms, extras, to_build
):
    export = [find_program("uv"), "export", "--frozen", "--no-emit-project", *extras]
    plain = ["--no-hashes", "--no-annotate", "--no-header", "--project", ROOT]
    needed = list(map(Requirement, subprocess.check_output(export + plain, text=True).splitlines()))
    wheels = {
        (package["name"], f"=={package['version']}"): {
            tag
            for wheel in package.get("wheels", [])
            for tag in parse_wheel_filename(wheel["url"].rpartition("/")[2])[3]
        }
        for package in tomllib.loads((ROOT / "uv.lock").read_text("utf-8"))["package"]
    }
    for minor in (12, 13, 14):
        python = (3, minor)
        usable = {*tags.cpython_tags(python, [f"cp3{minor}"], platforms)}
        usable |= {*tags.compatible_tags(python, f"cp3{minor}", platforms)}
        there = {"sys_platform": system, "platform_machine": machine}
        there |= {"python_version": f"3.{minor}", "python_full_version": f"3.{minor}.1"}
        assert to_build == {
            each.name
            for each in needed
            if (not each.marker or each.marker.evaluate(there))
            and not usable & wheels[each.name, str(each.specifier)]
        }
