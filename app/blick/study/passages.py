"""The items of a sentences study, from `items.csv`."""

from blick.study.definition import Passage
from blick.study.folders import StudyFolder
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.tables import read_rows

ITEMS_FILE = "items.csv"
SLOT = "___"


def read_passages(folder: StudyFolder, sentences_needed: int) -> dict[str, Passage]:
    passages: dict[str, Passage] = {}
    problems = []
    file = folder.table("items") or ITEMS_FILE
    for row in read_rows(folder.read(file), file, ["item", "sentences", "probes"]):
        name = row["item"]
        passage = Passage(
            sentences=_parts(row["sentences"]), probes=_parts(row["probes"]), author=row["author"]
        )
        faults = {
            "item: the name is empty or used twice": not name or name in passages,
            f"sentences: {sentences_needed} are needed, joined by |": (
                len(passage.sentences) < sentences_needed
            ),
            f"sentences: each needs {SLOT} where the new word goes": any(
                SLOT not in sentence for sentence in passage.sentences
            ),
            "probes: two or more different words are needed, joined by |": (
                len(set(passage.probes)) < max(2, len(passage.probes))
            ),
        }
        problems += [f"{file}, line {row.line}, {f}" for f, found in faults.items() if found]
        passages[name] = passage
    if problems or not passages:
        raise InputError("\n".join(problems) or f"{file}: there are no items")
    return passages


def _parts(cell: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in cell.split("|") if part.strip())
