"""Time `blick fit` as an analyst runs it, against its targets. Exits 1 if one is missed.

    python benchmarks/analysis.py [DATASET] [--repeats N] [--no-individual]

Each time is the fastest of N whole processes, and is compared with another from the same run.
The data sets of 10,000 people are copies of smaller ones, and are run once.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil

PUBLIC_DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "lewis-frank"
IMPORTS = "import pandas, scipy.stats, matplotlib.pyplot"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def run(arguments: list[str | Path]) -> Cost:
    start, cpu, peak = time.perf_counter(), 0.0, 0
    process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
            cpu = sum(process.cpu_times()[:2])
        time.sleep(0.005)
    if process.returncode:
        sys.exit(f"Failed: {arguments}")
    return Cost(time.perf_counter() - start, cpu, peak / 2**20)


def multiplied(source: Path, folder: Path, times: int) -> Path:
    """The data set with each participant copied under new names."""
    shutil.copytree(source, folder)
    for path in (folder / f"{name}.csv" for name in ("choices", "participants", "ratings")):
        if path.exists():
            table = pd.read_csv(path, dtype=str)
            ids = [column for column in ("participant", "person") if column in table]
            rows = table.assign(**{c: table[c] + "-COPY" for c in ids}).to_csv(index=False)
            header, body = rows.split("\n", 1)
            copies = (body.replace("-COPY", f"-{n}") for n in range(times))
            path.write_text(f"{header}\n{''.join(copies)}", encoding="utf-8", newline="")
    return folder


def many_objects(folder: Path, objects: int, raters: int, share: float) -> Path:
    """Simulated ratings of points in a space of five dimensions, each rater taking a share."""
    random = np.random.default_rng(0)
    points = random.normal(size=(objects, 5))
    names = np.array([f"object {n}" for n in range(objects)])
    pairs = np.array(np.triu_indices(objects, 1))
    tables = []
    for rater in range(raters):
        a, b = pairs[:, random.random(pairs.shape[1]) < share]
        rating = 9 - np.linalg.norm(points[a] - points[b], axis=1) + random.normal(0, 0.5, len(a))
        columns = {"object_a": names[a], "object_b": names[b], "rating": rating.round(1)}
        tables.append(pd.DataFrame({"participant": f"r{rater}", **columns}))
    folder.mkdir()
    pd.concat(tables).to_csv(folder / "ratings.csv", index=False)
    return folder


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", nargs="?", type=Path, default=PUBLIC_DATA)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-individual", action="store_true")
    options = parser.parse_args()
    if not options.dataset.is_dir():
        parser.error(f"{options.dataset} is missing. Give a data set's folder.")

    def fastest(*arguments: str | Path, repeats: int = options.repeats) -> Cost:
        return min(run(list(arguments)) for _ in range(repeats))

    def meets(
        name: str, cost: Cost, base: Cost, base_name: str, most: float, megabytes: int = 1024
    ) -> bool:
        ratio = cost.seconds / base.seconds
        met = ratio <= most and cost.megabytes < megabytes
        print(
            f"{name:<34}{cost.seconds:6.1f} s {cost.cpu_seconds:6.1f} s CPU "
            f"{cost.megabytes:5.0f} MB {ratio:5.1f} x {base_name}"
            f" (at most {most:g} x and {megabytes} MB){'' if met else '  MISSED'}",
            flush=True,
        )
        return met

    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)

        def fit(dataset: Path, *more: str, repeats: int = options.repeats) -> Cost:
            command = ("-m", "blick", "fit", dataset, "--out", scratch / "out", *more)
            return fastest(*command, repeats=repeats)

        imports = fastest("-c", IMPORTS)
        print(f"{'Imports':<34}{imports.seconds:6.1f} s {imports.cpu_seconds:6.1f} s CPU")
        report = fit(options.dataset)
        met = [meets("Default report", report, imports, "imports", 4)]
        cost = fit(multiplied(options.dataset, scratch / "crowd", 25), repeats=1)
        met.append(meets("25 times the people", cost, report, "report", 25, 800))
        cost = fit(options.dataset, "--by", "order", "--by", "timing", "--exclude", "experiment=1")
        met.append(meets("Two factors and an exclusion", cost, report, "report", 2))
        # With ratings and flags, the trees are built twice.
        online = scratch / "online"
        run(["-m", "blick", "simulate", "online", "--participants", "400", "--out", online])
        met.append(meets("400 simulated, with ratings", fit(online), imports, "imports", 4))
        cost = fit(multiplied(online, scratch / "online-crowd", 25), repeats=1)
        met.append(meets("10,000 simulated, with ratings", cost, report, "report", 25, 800))
        for name, raters, share in (("every pair", 1, 1.0), ("20 raters, sparse", 20, 0.02)):
            dataset = many_objects(scratch / f"objects-{raters}", 1000, raters, share)
            met.append(meets(f"1,000 objects, {name}", fit(dataset), imports, "imports", 8))
        if not options.no_individual:
            cost = fit(options.dataset, "--individual")
            met.append(meets("With --individual", cost, report, "report", 3))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
