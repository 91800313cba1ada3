"""The word-learning trials of one participant."""

from collections.abc import Iterator
from random import Random
from typing import Any

from blick.schedule.counterbalance import Assignment, drifting_williams, shuffled, williams
from blick.schedule.steps import Ask, Choose, Sample, Sequence, Step, Teach
from blick.study.definition import Study
from blick.study.example_sets import ExampleSet, main_and_further_sets, matching
from blick_analysis.formats.taxonomy import MATCHES, match_level


def trial_steps(study: Study, assigned: Assignment, rng: Random) -> Iterator[Step]:
    settings, conditions = study.settings.trials, assigned.conditions
    main, further = main_and_further_sets(study)
    main = _arranged(main, assigned)
    keys = [each.word_key(conditions["labels"]) for each in main] + [None] * len(further)
    unused = shuffled(study.settings.word_forms(), rng)
    words: dict[str | int, tuple[str, str]] = {}
    sequential = conditions["timing"] == "sequential"
    sequence = Sequence(settings.sequence_ms, settings.sequence_passes) if sequential else None
    sets = main + williams(further, assigned.round)
    for trial, (example_set, key) in enumerate(zip(sets, keys, strict=True), 1):
        if (key or trial) not in words:
            words[key or trial] = unused.pop()
        word, plural = words[key or trial]
        examples = list(example_set.examples)
        fields: dict[str, Any] = {"trial": trial, "word": word, "plural": plural}
        fields |= {"examples": examples, "sequence": sequence}
        test = [name for name in study.names_in("test") if name not in examples]
        if settings.response == "yes-no":
            yield Teach(labellings=1 if examples[1:] else settings.single_labellings, **fields)
            for name in _asked_about(study, test, examples[0], rng):
                yield Ask(objects=[name], **fields)
        elif conditions["sampling"] == "learner" and examples[1:]:
            fields["examples"] = examples[:1]
            yield Sample(
                candidates=shuffled(_candidates(study, examples, rng), rng),
                picks=len(examples) - 1,
                objects=shuffled(test, rng),
                **fields,
            )
        else:
            yield Choose(objects=shuffled(test, rng), **fields)


def _arranged(sets: list[ExampleSet], assigned: Assignment) -> list[ExampleSet]:
    conditions, round_ = assigned.conditions, assigned.round
    if conditions["example_sets"] == "one":
        return williams([each for each in sets if each.kind == "one"], round_)
    if conditions["example_sets"] == "three":
        domains = _grouped([each for each in sets if each.kind != "one"], "domain")
        rotated = [own[(place + round_) % len(own)] for place, own in enumerate(domains)]
        return drifting_williams(rotated, round_)
    opening_kind = "one" if conditions["order"] == "one-first" else "subordinate"
    opening = williams([each for each in sets if each.kind == opening_kind], round_)
    rest = [each for each in sets if each.kind != opening_kind]
    if conditions["blocking"] == "mixed":
        return opening + williams(rest, round_)
    blocks = drifting_williams(_grouped(rest, "kind"), round_)
    return opening + [each for block in blocks for each in williams(block, round_)]


def _grouped(sets: list[ExampleSet], attribute: str) -> list[list[ExampleSet]]:
    groups: dict[str, list[ExampleSet]] = {}
    for each in sets:
        groups.setdefault(getattr(each, attribute), []).append(each)
    return list(groups.values())


def _asked_about(study: Study, test: list[str], first: str, rng: Random) -> list[str]:
    asked = [
        name
        for level, count in study.settings.trials.yes_no
        for name in shuffled(matching(study, test, level, first), rng)[:count]
    ]
    return shuffled(asked, rng)


def _candidates(study: Study, examples: list[str], rng: Random) -> list[str]:
    """The examples that the puppet would have shown, among objects less like the first.

    So the learner picks freely, and yet most learners end up with the teacher's set.
    """

    def distance(name: str) -> int:
        return MATCHES.index(match_level(study.objects[name], [study.objects[examples[0]]]))

    planned = examples[1:]
    furthest = max(map(distance, planned))
    others = [name for name in study.names_in("training") if distance(name) > furthest]
    nearest_first = sorted(shuffled(others, rng), key=distance)
    return planned + nearest_first[: 3 * len(planned)]
