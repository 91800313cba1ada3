"""What a large trial table costs, against a small one that gives plans of the same length.

python -m benchmarks.tables
"""

import time
import timeit
from collections.abc import Callable
from random import Random

from benchmarks.measuring import print_heading, print_row
from blick.participation.records import pack
from blick.schedule.plan import schedule
from blick.schedule.review import review
from blick.study.folders import StudyFile, StudyFolder, built_in

TRIALS_EACH = 50
SMALL, LARGE = (50, 50), (500, 1000)


def study_folder(objects: int, rows: int, response: str) -> StudyFolder:
    """Each participant gets one list of the table's rows."""
    rng, names, lists = Random(0), [f"o{n}" for n in range(objects)], rows // TRIALS_EACH
    taxonomy = [
        f"o{n},{'test' if n % 5 else 'training'},s{n // 5},b{n // 10},d{n // 20},dot.svg"
        for n in range(objects)
    ]
    trials = [
        f"{row % lists},{rng.choice(names[::5])},{response},"
        + "|".join(rng.sample(names, 20) if response == "grid" else ["2 basic", "4 nonmatch"])
        for row in range(rows)
    ]
    texts = {
        "objects.csv": "\n".join(["object,set,subordinate,basic,superordinate,image", *taxonomy]),
        "trials.csv": "\n".join(["list,examples,response,objects", *trials]),
        "dot.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>',
        "study.toml": f"title = 'Large'\nwords = {[f'w{n}' for n in range(TRIALS_EACH)]}\n"
        f"[factors]\nratings = 'share'\nlist = {list(range(lists))}\n"
        "[trials]\nfamiliarization = false\nattention_checks = 2\n",
    }
    files = {path: StudyFile(len(text), text.encode) for path, text in texts.items()}
    return StudyFolder("large", {**built_in("classic").files, **files})


def least_ms(work: Callable[[], object]) -> float:
    return 1000 * min(timeit.repeat(work, timer=time.process_time, number=1, repeat=9))


def costs(folder: StudyFolder) -> tuple[float, float]:
    study = review(folder).or_refuse(folder.name).study
    return least_ms(lambda: pack(schedule(study, 0, 1))), least_ms(lambda: review(folder))


if __name__ == "__main__":
    print_heading("Response", "A plan, small", "500 objects, 1,000 rows", "Ratio", "Checking it")
    for response in ("grid", "yes-no"):
        (small, _), (large, check) = (costs(study_folder(*n, response)) for n in (SMALL, LARGE))
        ratio = f"{large / small:.1f}×"
        print_row(response, f"{small:.2f} ms", f"{large:.2f} ms", ratio, f"{check:.0f} ms")
