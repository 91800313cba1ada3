"""What a study may mean, but is more often a slip."""

from collections.abc import Iterator
from difflib import get_close_matches

from blick.study.definition import Study
from blick.study.example_sets import main_and_further_sets, matching
from blick_analysis.formats.taxonomy import LEVELS


def doubts(study: Study) -> Iterator[str]:
    for level in LEVELS:
        labels = {name: item.category(level) for name, item in study.objects.items()}
        used = list(labels.values())
        for name, label in labels.items():
            if label and used.count(label) == 1:
                alike = get_close_matches(label, set(used) - {label}, n=1)
                guess = f" Did you mean {alike[0]}?" if alike else ""
                yield f"In objects.csv, only {name} has the {level} category {label}.{guess}"
    main, _ = main_and_further_sets(study)
    for first in dict.fromkeys(each.examples[0] for each in main):
        for level in LEVELS:
            if not matching(study, study.names_in("test"), level, first):
                needs = ", which the suspicious-coincidence effect needs" * (level == "basic")
                yield f"No test object matches {first} at just the {level} level{needs}."
