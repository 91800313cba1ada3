"""Reading a photograph as a camera, a scanner or a phone saves it."""

import threading
from contextlib import nullcontext
from io import BytesIO

from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

KINDS = "JPEG, PNG, WebP, GIF, BMP, TIFF or HEIC"
UNREADABLE = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    RuntimeError,
    Image.DecompressionBombError,
)
MAX_PIXELS = 120_000_000
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "HEIF")
# Pictures are read side by side, but a large one takes up to a gigabyte.
_LARGE_PIXELS = 16_000_000
_reading_a_large_one = threading.Lock()

Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow's own limit warns about some phones' photographs.
register_heif_opener()


def small_upright(data: bytes, longest_side: int) -> Image.Image:
    """In RGB, RGBA or CMYK. Of an animation or several pages, the first."""
    picture: Image.Image = Image.open(BytesIO(data), formats=_FORMATS)
    pixels = picture.width * picture.height
    if pixels > MAX_PIXELS:
        raise ValueError(f"it has over {MAX_PIXELS // 10**6} million pixels")
    with _reading_a_large_one if pixels > _LARGE_PIXELS else nullcontext():
        if picture.mode.startswith("I"):
            picture = picture.point(lambda grey: grey / 256)  # Converting alone clips 16-bit greys.
        if picture.mode not in ("RGB", "CMYK") or picture.has_transparency_data:
            picture = picture if picture.mode == "RGBA" else picture.convert("RGBA")
        picture.thumbnail((longest_side, longest_side))
        return ImageOps.exif_transpose(picture)
