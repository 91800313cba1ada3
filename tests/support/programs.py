"""Tests that need another program skip without it, except in CI, which must run everything."""

import os
import shutil
from pathlib import Path

import pytest


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def find_program(name, *folders):
    found = shutil.which(name) or shutil.which(name, path=os.pathsep.join(map(str, folders)))
    return Path(found or unavailable(f"{name} is not installed"))
