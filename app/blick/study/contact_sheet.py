"""All of a study's pictures on one page, as participants are sent them."""

from itertools import groupby
from pathlib import Path

from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

from blick.study.loading import LoadedStudy
from blick_analysis.formats.pictures import thumbnail
from blick_analysis.formats.taxonomy import SETS, Item

INK, GREY = "black", "dimgrey"
COLUMNS = 8
PICTURE, CELL_WIDTH, CELL_HEIGHT, HEADING, MARGIN = 160, 184, 214, 40, 24


def draw_contact_sheet(loaded: LoadedStudy, out: Path) -> None:
    rows = _rows(list(loaded.study.objects.values()))
    height = sum(CELL_HEIGHT + HEADING * bool(heading) for heading, _ in rows) + 2 * MARGIN
    sheet = Image.new("RGB", (COLUMNS * CELL_WIDTH + 2 * MARGIN, height), "white")
    draw, top = ImageDraw.Draw(sheet), MARGIN
    face = font_manager.findfont("DejaVu Sans")
    large, small = ImageFont.truetype(face, 19), ImageFont.truetype(face, 14)
    for heading, items in rows:
        if heading:
            draw.text((MARGIN, top + 6), heading, INK, large)
            top += HEADING
        for column, item in enumerate(items):
            middle = MARGIN + column * CELL_WIDTH + CELL_WIDTH // 2
            asset = loaded.study.pictures[item.name]
            picture = thumbnail(loaded.assets[asset], asset, PICTURE)
            sheet.paste(picture, (middle - PICTURE // 2, top))
            kind = item.subordinate or item.basic
            for line, (text, colour) in enumerate([(item.name, INK), (kind, GREY)]):
                place = (middle, top + PICTURE + 6 + 19 * line)
                draw.text(place, text[:22], colour, small, anchor="ma")
        top += CELL_HEIGHT
    sheet.save(out, "PNG")


def _rows(items: list[Item]) -> list[tuple[str, list[Item]]]:
    """Rows of pictures, with a heading above the first of each domain and set."""
    items.sort(key=lambda item: (item.superordinate, SETS.index(item.set)))
    rows = []
    for (domain, object_set), members in groupby(items, lambda i: (i.superordinate, i.set)):
        listed = list(members)
        for start in range(0, len(listed), COLUMNS):
            heading = "" if start else f"{domain or 'no domain'}: {object_set}"
            rows.append((heading, listed[start : start + COLUMNS]))
    return rows
