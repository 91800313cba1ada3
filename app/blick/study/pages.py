"""The longer texts that participants read: the Markdown files in `texts/`."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from markdown_it import MarkdownIt

from blick.study.folders import StudyFolder
from blick.study.media import Asset, read_picture
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.grids import decode

# Raw HTML stays text.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


@dataclass(frozen=True)
class RenderedPage:
    html: str
    assets: list[Asset]


def read_page(folder: StudyFolder, page: str) -> RenderedPage:
    relative = f"texts/{page}.md"
    markdown = decode(folder.read(relative), relative)
    if not markdown.strip():
        raise InputError(f"{relative}: the file is empty")
    # Text pasted from a web page has no-break spaces, also where Markdown needs a plain one.
    blocks = _MARKDOWN.parse(re.sub(r"(?m)^(#+|[-*]|\d+\.)\xa0", r"\1 ", markdown))
    assets: dict[str, Asset] = {}
    for block in blocks:
        for image in (token for token in block.children or [] if token.type == "image"):
            address = unquote(str(image.attrs["src"]))
            try:
                assets[address] = assets.get(address) or _picture(folder, relative, address)
            except InputError as error:
                line = (block.map or [0])[0] + 1
                raise InputError(f"{relative}, line {line}: {error}") from error
            image.attrs["src"] = f"../assets/{assets[address].name}"
    return RenderedPage(
        _MARKDOWN.renderer.render(blocks, _MARKDOWN.options, {}), list(assets.values())
    )


def _picture(folder: StudyFolder, page: str, address: str) -> Asset:
    if re.match(r"\w+:|//", address):
        # Another host would learn who takes part.
        raise InputError(f"{address[:60]}: save the picture in the study's folder, and name that")
    # A Markdown editor writes the path from the page's own folder.
    beside = folder.find(f"{page}/../{address}")
    return read_picture(folder, beside or address)
