"""The Method's sentences about the trials."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter

from blick.schedule.arrangement import blocks_for
from blick.schedule.spread import Answering, Spread, either, span
from blick.schedule.steps import Judge, Teach
from blick.schedule.steps.words import TestingStep
from blick.study.cells import rows_for
from blick_analysis.formats.taxonomy import example_kind
from blick_analysis.formats.wording import count, listing

_TASKS = {
    "grid": "selected among {objects}",
    "yes-no": "answered yes or no about {objects}, one at a time",
    "scale": "rated {objects} one at a time, on a scale of {points} points",
    "text": "typed an answer about {objects}, one at a time",
}
_ALTERNATIVES = {
    "negative_examples": "said not to be one",
    "contrast_examples": "named with another novel word",
    "unnamed_examples": "pointed out and not named",
}
_ORDERS = {
    "balanced": "counterbalanced by Williams squares",
    "shuffled": "shuffled for each participant",
    "listed": "fixed",
}


def trial_sentences(spread: Spread) -> Iterator[str]:
    if not any(spread.trials):
        return
    if practice := _Some(spread, _is_practice):
        yield f"{practice.on} there was a right answer, and feedback followed."
    if taught := _Some(spread, lambda step: bool(step.examples) and not _is_practice(step)):
        yield from _taught(spread, taught)
    if asked := _Some(spread, lambda step: not step.examples and not _is_practice(step)):
        yield f"{asked.on} there were no examples, and participants {_tasks(asked.trials)}."
    yield from _showing(spread)
    for field, how in _ALTERNATIVES.items():
        if some := _Some(spread, attrgetter(field)):
            objects = either((len(getattr(first, field)) for first, *_ in some.trials), "object")
            yield f"{some.on} the puppet also showed {objects}, {how}."
    yield from _sides(spread)
    if prompts := dict.fromkeys(filter(None, (s.prompt for s in spread.steps(TestingStep)))):
        quoted = listing((f"“{each}”" for each in prompts), 4)
        yield f"The study's own {'prompts were' if len(prompts) > 1 else 'prompt was'} {quoted}."
    yield from _order(spread)


class _Some:
    """The trials whose first question meets a test."""

    def __init__(self, spread: Spread, test: Callable[[TestingStep], object]) -> None:
        by_plan = [[trial for trial in trials if test(trial[0])] for trials in spread.trials]
        self.trials = [trial for trials in by_plan for trial in trials]
        self.on = f"On {span(map(len, by_plan), 'trial')}"

    def __bool__(self) -> bool:
        return bool(self.trials)


def _is_practice(step: TestingStep) -> bool:
    return getattr(step, "correct", None) is not None


def _taught(spread: Spread, taught: _Some) -> Iterator[str]:
    firsts = [first for first, *_ in taught.trials]
    sizes = either((len(step.examples) + step.picks for step in firsts), "example")
    yield f"{taught.on} participants saw {sizes} of a novel word and {_tasks(taught.trials)}."
    rows = (row for conditions in spread.cells for row in rows_for(spread.study, conditions))
    sets = {row.examples for row in rows if row.examples and row.correct is None}
    kinds = Counter(example_kind([spread.study.objects[n] for n in each]) for each in sorted(sets))
    described = (f"{n} {'single' if kind == 'one' else kind}" for kind, n in kinds.most_common())
    yield f"The design had {count(len(sets), 'example set')}: {listing(described)}."


def _showing(spread: Spread) -> Iterator[str]:
    if repeats := _Some(spread, lambda step: len(set(step.examples)) < len(step.examples)):
        yield f"{repeats.on} the same example was shown more than once."
    if named := {step.labellings for step in spread.steps(Teach)} - {1}:
        alone = all(len(s.examples) == 1 for s in spread.steps(Teach) if s.labellings > 1)
        every = all(s.labellings > 1 for s in spread.steps(Teach) if len(s.examples) == 1)
        which = "A single example was" if alone and every else "Some examples were"
        yield f"{which} labelled {either(named)} times."
    if shown := _Some(spread, lambda step: step.display):
        objects = either((len(first.display) for first, *_ in shown.trials), "object")
        yield f"{shown.on} {objects} stayed on the screen, with the examples marked in place."


def _tasks(trials: Iterable[Answering]) -> str:
    sizes: dict[str, set[int]] = {}
    points = set()
    for trial in trials:
        offered = sum(len(step.objects) for step in trial)
        sizes.setdefault(trial[0].response or "grid", set()).add(offered)
        points |= {step.scale for step in trial if isinstance(step, Judge)}
    return ", or ".join(
        _TASKS.get(response, "answered about {objects}").format(
            objects=span(offered, "test object"), points=points and either(points)
        )
        for response, offered in sizes.items()
    )


def _sides(spread: Spread) -> Iterator[str]:
    both = [s for s in spread.steps(TestingStep) if s.examples and s.alternatives]
    if sides := {step.alternative_first for step in both}:
        when = "after" if True in sides else "before"
        when = "before or after" if len(sides) > 1 else when
        yield f"The examples came {when} these other objects."


def _order(spread: Spread) -> Iterator[str]:
    study, parts, rotated = spread.study, set(), False
    orders: dict[str, None] = {}
    for conditions in spread.cells:
        blocks = blocks_for(study, conditions)
        inner = [each for block in blocks for each in block]
        parts.add(len(inner))
        if len(inner) > len(blocks) or any(len(each) > 1 for each in inner):
            orders[_ORDERS[study.at(conditions).settings.trials.order]] = None
        rotated |= any(len(options) > 1 for each in inner for options in each)
    if max(parts) > 1:
        yield f"The trials ran in {span(parts, 'block')}."
    if orders:
        within = "Within a block, their" if max(parts) > 1 else "The trials'"
        yield f"{within} order was {' or '.join(orders)}."
    if rotated and study.trials:
        yield "Some trials had several versions, which rotated over participants."
    words = [[trial[0].word for trial in trials if trial[0].word] for trials in spread.trials]
    if study.trials and any(again := [len(each) - len(set(each)) for each in words]):
        yield f"On {span(again, 'trial')} the word was one that an earlier trial had used."
    if any(step.word for step in spread.steps(TestingStep)):
        yield "Words were drawn, and the test objects shuffled, for each participant."
    else:
        yield "The test objects were shuffled for each participant."
