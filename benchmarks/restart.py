"""How long a server takes to start again with 200 unchanged photographs, against 200 drawings.

python -m benchmarks.restart
"""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks.measuring import print_heading, print_row
from blick.study.folders import built_in, copy_study
from tests.support.servers import Server

PICTURES, RESTARTS = 200, 5


def study(folder: Path, suffix: str, picture: bytes) -> Path:
    copy_study(built_in("order-effects"), folder)
    with (folder / "objects.csv").open("a") as objects:
        for number in range(PICTURES):
            # Both formats ignore what follows the picture, and it makes each file another one.
            (folder / f"{number}{suffix}").write_bytes(picture + b"<!--%d-->" % number)
            objects.write(f"more-{number},test,,,,,{number}{suffix}\n")
    return folder


def photograph(file: Path) -> bytes:
    """Twelve megapixels and about 3 MB, as from a phone."""
    grain = np.random.default_rng(0).integers(0, 256, (375, 500, 3), dtype=np.uint8)
    Image.fromarray(grain).resize((4000, 3000)).save(file, quality=80)
    return file.read_bytes()


def seconds_to_start(server: Server) -> float:
    start = time.perf_counter()
    try:
        server.start()
        return time.perf_counter() - start
    finally:
        server.kill()


def main() -> None:
    with TemporaryDirectory() as scratch:
        work = Path(scratch)
        drawn = study(work / "drawn", ".svg", built_in("classic").read("pictures/pig.svg"))
        shot = study(work / "shot", ".jpg", photograph(work / "phone.jpg"))
        servers = [Server(work / f"{folder.name}-data", [folder]) for folder in (drawn, shot)]
        first, *later = ([*map(seconds_to_start, servers)] for _ in range(RESTARTS + 1))
    print_heading("Seconds", "Drawings", "Photographs", "Ratio")
    for name, (drawings, photographs) in {
        "First start": first,
        "Restart": map(median, zip(*later, strict=True)),
    }.items():
        print_row(name, f"{drawings:.2f}", f"{photographs:.2f}", f"{photographs / drawings:.2f}×")


if __name__ == "__main__":
    main()
