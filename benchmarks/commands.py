"""The wall time and peak memory of each command, on a small and a large simulated study.

    python -m benchmarks.commands

`blick serve` is in benchmarks.server, and `blick text`, which needs word vectors, in text.py.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import cost_of, fill, print_heading, print_row
from blick.storage.location import Location

SIZES = (36, 1000)
WITHOUT_DATA = ("--help", "new ours", "check ours", "power --out power")
ON_DATA = (
    "export csv",
    "export data.zip",
    "export psych-ds --format psych-ds",
    "export data.xlsx",
    "export payments.csv --format payments",
    "backup backup.db",
    "restore backup.db --data restored",
    "rescue --data restored",
    "account add colleague",
    "simulate --out simulated --participants {people}",
    "fit simulated --out report",
    "fit simulated --out individual --individual",
)
RATIOS = (("export data.xlsx", "export csv"),)


def main() -> None:
    with TemporaryDirectory() as scratch:
        print_heading("Command", "Cost")
        for command in WITHOUT_DATA:
            print_row(f"`blick {command}`", cost_of(*command.split(), folder=Path(scratch)))
        folders = {people: Path(scratch) / str(people) for people in SIZES}
        for people, folder in folders.items():
            fill(Location(folder / "blick-data"), people)
        print_heading("Command", *(f"{people:,} participants" for people in SIZES))
        costs = {}
        for command in ON_DATA:
            costs[command] = [
                cost_of(*command.format(people=people).split(), folder=folder)
                for people, folder in folders.items()
            ]
            print_row(f"`blick {command.format(people='N')}`", *costs[command])
        for slower, faster in RATIOS:
            pairs = zip(costs[slower], costs[faster], strict=True)
            ratios = (f"{one.seconds / other.seconds:.1f}×" for one, other in pairs)
            print_row(f"`blick {slower}`, against `blick {faster}`", *ratios)


if __name__ == "__main__":
    main()
