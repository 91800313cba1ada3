"""Small square pictures of the objects, for the tree's leaves and the explorer."""

import io
from typing import TYPE_CHECKING

from lxml import etree
from PIL import Image, ImageOps
from resvg_py import svg_to_bytes

if TYPE_CHECKING:  # A contact sheet needs no pandas.
    from blick_analysis.dataset.loading import Dataset

SIZE = 120  # pixels: a leaf's picture at 300 dots per inch
MOST_PICTURES = 120
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF")


def thumbnails(dataset: "Dataset") -> tuple[dict[str, Image.Image], list[str]]:
    """The pictures by object, and the objects whose picture is missing or unreadable."""
    pictures, failed = {}, []
    if dataset.folder is None or len(dataset.items) > MOST_PICTURES:
        return {}, []
    for item in dataset.items.values():
        if not item.image:
            continue
        try:
            pictures[item.name] = thumbnail(dataset.folder.read(item.image) or b"", item.image)
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            failed.append(item.name)
    return pictures, failed


def thumbnail(data: bytes, name: str, size: int = SIZE) -> Image.Image:
    if name.lower().endswith(".svg"):
        data = _rendered(data, size)
    with Image.open(io.BytesIO(data), formats=_FORMATS) as picture:
        picture.draft("RGB", (size, size))
        small = ImageOps.contain(ImageOps.exif_transpose(picture).convert("RGBA"), (size, size))
    square = Image.new("RGB", (size, size), "white")
    square.paste(small, ((size - small.width) // 2, (size - small.height) // 2), small)
    return square


def _rendered(svg: bytes, size: int) -> bytes:
    """A PNG of the drawing alone: a link in it could pull any local file into the report."""
    root = etree.fromstring(svg, etree.XMLParser(resolve_entities="internal"))  # type: ignore[arg-type]
    for element in root.iter("{*}image", "{*}feImage"):
        for key, value in element.items():
            if str(key).endswith("href") and not str(value).startswith("data:"):
                del element.attrib[key]
    text = etree.tostring(root, encoding="unicode")
    return bytes(
        svg_to_bytes(text, width=size, height=size, dpi=96, skip_system_fonts="<text" not in text)
    )
