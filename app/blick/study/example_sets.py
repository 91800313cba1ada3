"""The example sets of a study: derived from its taxonomy, listed in its settings, or both."""

from dataclasses import dataclass

from blick.study.definition import Study
from blick_analysis.formats.taxonomy import LEVELS, example_kind, match_level


@dataclass(frozen=True)
class ExampleSet:
    examples: tuple[str, ...]
    kind: str
    domain: str

    def word_key(self, labels: str) -> str | None:
        """Sets with the same key share a word; a set with none has a word of its own."""
        shared = labels == "same" and self.kind in ("one", "subordinate")
        return self.examples[0] if shared else None


def _example_set(study: Study, examples: list[str]) -> ExampleSet:
    items = [study.objects[name] for name in examples]
    return ExampleSet(tuple(examples), example_kind(items), items[0].superordinate)


def matching(study: Study, names: list[str], level: str, example: str) -> list[str]:
    """Those of `names` whose lowest level in common with `example` is `level`."""
    examples = [study.objects[example]]
    return [
        name
        for name in names
        if name != example and match_level(study.objects[name], examples) == level
    ]


def derived_sets(study: Study) -> list[ExampleSet]:
    """For each domain, its first example alone and with partners at each level that has any.

    The first example is the domain's first training object among those with the most categories.
    """
    training = study.names_in("training")
    domains: dict[str, list[str]] = {}
    for name in training:
        if domain := study.objects[name].superordinate:
            domains.setdefault(domain, []).append(name)
    sets = []
    for names in domains.values():
        first = max(names, key=lambda n: sum(bool(getattr(study.objects[n], at)) for at in LEVELS))
        sets.append(_example_set(study, [first]))
        for level in LEVELS:
            if partners := matching(study, names, level, first):
                examples = [first, *partners][: study.settings.trials.examples]
                sets.append(_example_set(study, examples))
    return sets


def main_and_further_sets(study: Study) -> tuple[list[ExampleSet], list[ExampleSet]]:
    """The sets that the factors arrange, and the listed ones that follow them."""
    listed = [_example_set(study, examples) for examples in study.settings.trials.listed]
    return (derived_sets(study), listed) if study.settings.trials.derived else (listed, [])
