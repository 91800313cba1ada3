"""Small square pictures of the objects, for the tree's leaves and the explorer."""

from collections.abc import Mapping

from PIL import Image, ImageOps
from resvg_py import svg_to_bytes

from blick_analysis.formats.folder import Folder
from blick_analysis.formats.photographs import UNREADABLE, small_upright
from blick_analysis.formats.svg import anonymous_svg
from blick_analysis.formats.taxonomy import Item

SIZE = 120  # pixels: a leaf's picture at 300 dots per inch
MOST_PICTURES = 120


def thumbnails(
    folder: Folder | None, items: Mapping[str, Item]
) -> tuple[dict[str, Image.Image], list[str]]:
    """The pictures by object, and the objects whose picture is missing or unreadable."""
    pictures, failed = {}, []
    if folder is None or len(items) > MOST_PICTURES:
        return {}, []
    for item in items.values():
        if not item.image:
            continue
        try:
            pictures[item.name] = thumbnail(folder.read(item.image) or b"", item.image)
        except UNREADABLE:
            failed.append(item.name)
    return pictures, failed


def thumbnail(data: bytes, name: str, size: int = SIZE) -> Image.Image:
    if name.lower().endswith(".svg"):
        data = _rendered(data, size)
    small = ImageOps.contain(small_upright(data, size).convert("RGBA"), (size, size))
    square = Image.new("RGB", (size, size), "white")
    square.paste(small, ((size - small.width) // 2, (size - small.height) // 2), small)
    return square


def _rendered(svg: bytes, size: int) -> bytes:
    """A PNG of the drawing alone: a link in it could pull any local file into the report."""
    text = anonymous_svg(svg, drop_links=True).decode()
    return bytes(
        svg_to_bytes(text, width=size, height=size, dpi=96, skip_system_fonts="<text" not in text)
    )
