"""Small simulated data sets on the classic objects, made without the code under test."""

import json
import shutil
from importlib.resources import files
from itertools import combinations

import numpy as np
import pandas as pd

CLASSIC = files("blick_stimuli") / "classic"
LEVELS = ["subordinate", "basic", "superordinate"]
OBJECTS = pd.read_csv(CLASSIC / "objects.csv", dtype=str, keep_default_na=False)
ROWS = {row["object"]: row for row in OBJECTS.to_dict("records")}
TEST = [name for name, row in ROWS.items() if row["set"] == "test"]
# The chance of a yes, by the kind of examples and then by distance from them.
RATES = {
    "one": [0.95, 0.7, 0.1, 0.01],
    "subordinate": [0.95, 0.15, 0.02, 0.01],
    "basic": [0.95, 0.92, 0.05, 0.01],
    "superordinate": [0.95, 0.92, 0.85, 0.01],
}


def distance(a, b):
    """0 to 2 for the lowest level that two objects share, or else 3."""
    return next((i for i, v in enumerate(LEVELS) if ROWS[a][v] and ROWS[a][v] == ROWS[b][v]), 3)


def example_sets():
    training = OBJECTS[OBJECTS["set"] == "training"]
    for _, domain in training.groupby("superordinate"):
        first, *others = domain["object"]
        yield "one", [first]
        for level, kind in enumerate(LEVELS):
            yield kind, [first, *(name for name in others if distance(first, name) == level)]


def choices(people=8, seed=0, *, children=False):
    """Children get ten yes/no questions on three words, with one example or three."""
    random, sets, rows = np.random.default_rng(seed), list(example_sets()), []
    for person in range(people):
        levels = [1 + (person // 2 + domain) % 3 if person % 2 else 0 for domain in range(3)]
        own = [sets[4 * domain + level] for domain, level in enumerate(levels)]
        for trial, (kind, examples) in enumerate(own if children else sets, 1):
            distances = {name: min(distance(name, e) for e in examples) for name in TEST}
            for name in sorted(TEST, key=distances.get)[:10] if children else TEST:
                yes = int(random.random() < RATES[kind][distances[name]])
                rows.append((f"p{person}", trial, f"w{trial}", "|".join(examples), name, yes))
    columns = ["participant", "trial", "word", "examples", "object", "selected"]
    return pd.DataFrame(rows, columns=columns)


def ratings(people=4, seed=0, *, noise=0.9, share=1.0):
    random = np.random.default_rng(seed)
    pairs = list(combinations([name for name, row in ROWS.items() if not row["rated_as"]], 2))
    rows = [
        (f"p{person}", a, b, [8.6, 6.8, 4, 1.6][distance(a, b)] + random.normal(0, noise))
        for person in range(people)
        for a, b in pairs
        if random.random() < share
    ]
    frame = pd.DataFrame(rows, columns=["participant", "object_a", "object_b", "rating"])
    return frame.assign(rating=frame["rating"].round().clip(1, 9))


def participants(people=8, **columns):
    return pd.DataFrame({"participant": [f"p{person}" for person in range(people)], **columns})


def without_models(results):
    """Comparing the models is most of the work, and has tests of its own."""
    results.contest = None
    return results


def write(folder, *, pictures=False, study=None, **tables):
    """A data set's folder, with the classic objects unless `objects` is given."""
    folder.mkdir(parents=True, exist_ok=True)
    tables = {"objects": OBJECTS if pictures else OBJECTS.assign(image=""), **tables}
    for name, table in tables.items():
        if table is not None:
            table.to_csv(folder / f"{name}.csv", index=False)
    if pictures:
        shutil.copytree(CLASSIC / "pictures", folder / "pictures")
    if study:
        (folder / "study.json").write_text(json.dumps(study), encoding="utf-8")
    return folder
