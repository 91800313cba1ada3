"""Mistakes in the settings and objects from which a study without `trials.csv` gets its trials."""

from collections.abc import Iterator

from blick.study.definition import Study
from blick.study.derived import derived_sets, main_and_further_sets, matching
from blick.study.folders import SETTINGS_FILE
from blick.study.problems import Faults, Problem
from blick.study.trial_table import TRIALS_FILE


def object_problems(study: Study) -> Iterator[Problem]:
    if not study.objects or study.trials:
        return
    if any(main_and_further_sets(study)):
        if len(study.names_in("test")) < 2:
            yield Problem("objects.csv", "set", "at least two objects must be in the test set")
    elif study.settings.trials.derived:
        remedy = f"give some training objects a superordinate category, or write a {TRIALS_FILE}"
        yield Problem("objects.csv", "", f"there are no trials yet: {remedy}")
    elif {"first", "nobody"} & {*study.settings.factors.ratings}:
        fault = 'there are no trials, so all must rate: choose "everyone" or "share"'
        yield Problem(SETTINGS_FILE, "factors.ratings", fault)
    elif sum(not item.rated_as for item in study.objects.values()) < 2:
        yield Problem("objects.csv", "", "ratings need at least two objects")


def listed_faults(study: Study) -> Faults:
    if study.trials and study.settings.trials.listed:
        yield "trials.listed", f"with a {TRIALS_FILE}, make these sets rows of that table"
    for number, examples in enumerate(study.settings.trials.listed, 1):
        place = f"trials.listed, set {number}"
        if len(set(examples)) < len(examples):
            yield place, f"an example is listed twice; to repeat one, use a {TRIALS_FILE}"
        for name in examples:
            if name not in study.objects:
                yield place, f"{name} is not in objects.csv"


def derived_faults(study: Study) -> Faults:
    trials, factors = study.settings.trials, study.settings.factors
    main, further = main_and_further_sets(study)
    if not (kinds := {each.kind for each in main}):
        return
    for short in derived_sets(study) if trials.derived else []:
        if 1 < len(short.examples) < trials.examples:
            yield (
                "trials.examples",
                f"{trials.examples} are needed, but {short.domain} has only "
                f"{len(short.examples)} training objects for its {short.kind} set "
                f"({', '.join(short.examples)}); add some to objects.csv, ask for fewer, "
                f"or write a {TRIALS_FILE}",
            )
    if "three-first" in factors.order and "subordinate" not in kinds:
        yield "factors.order", '"three-first" needs a subordinate example set'
    if "one" in factors.example_sets and "one" not in kinds:
        yield "factors.example_sets", '"one" needs a set of one example'
    if "three" in factors.example_sets and kinds == {"one"}:
        yield "factors.example_sets", '"three" needs a set of several examples'
    if trials.response == "grid":
        return
    if "learner" in factors.sampling:
        needs = f'trials.response = "grid", or candidates in a {TRIALS_FILE}'
        yield "factors.sampling", f'"learner" needs {needs}'
    if not any(count for _, count in trials.yes_no):
        yield "trials.yes_no", "there are no questions"
    for first in dict.fromkeys(each.examples[0] for each in main + further):
        for level, count in trials.yes_no:
            if (found := len(matching(study, study.names_in("test"), level, first))) < count:
                fault = f"only {found} test objects match {first} at that level"
                yield f"trials.yes_no.{level}", f"{count} questions are wanted, but {fault}"
