"""Reading a study's files one after another, and keeping every problem instead of the first."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePath
from typing import TypeVar

from blick.study.folders import SETTINGS_FILE, StudyFolder
from blick.study.media import Asset, read_picture, read_recording
from blick.study.pages import read_page
from blick.study.problems import Problem, problem_in
from blick.study.trial_table import TrialRow, block_pages
from blick_analysis.formats.errors import InputError

Result = TypeVar("Result")


@dataclass(frozen=True)
class Reader:
    folder: StudyFolder
    problems: list[Problem] = field(default_factory=list)
    assets: dict[str, bytes] = field(default_factory=dict)

    def attempt(
        self, read: Callable[[], Result], named_by: tuple[str, str] | None = None
    ) -> Result | None:
        """`named_by` is the file and place to blame, where these name the file that is read."""
        try:
            return read()
        except InputError as error:
            for line in str(error).splitlines():
                self.problems.append(Problem(*named_by, line) if named_by else problem_in(line))
            return None

    def asset(self, read: Callable[[], Asset], named_by: tuple[str, str] | None = None) -> str:
        asset = self.attempt(read, named_by)
        if asset is None:
            return ""
        self.assets[asset.name] = asset.data
        return asset.name

    def picture(self, path: str, setting: str) -> str:
        """The asset of a picture that a setting names, if it names one."""
        return path and self.asset(
            partial(read_picture, self.folder, path), (SETTINGS_FILE, setting)
        )

    def page(self, name: str) -> str:
        page = self.attempt(partial(read_page, self.folder, name))
        self.assets.update({asset.name: asset.data for asset in (page.assets if page else [])})
        return page.html if page else ""

    def block_pages(self, rows: Iterable[TrialRow]) -> dict[str, str]:
        return {
            page: self.page(f"blocks/{block}")
            for block, page in block_pages(rows).items()
            if self.folder.find(f"texts/blocks/{block}.md")
        }

    def recordings(self) -> dict[str, str]:
        return {
            PurePath(relative).stem: self.asset(partial(read_recording, self.folder, relative))
            for relative in self.folder.listing("recordings/*")
        }

    def within(self, directory: str) -> "Reader":
        """A reader with problems of its own, for whom this directory's files lie on top."""
        return replace(self, folder=self.folder.overlaid(directory), problems=[])
