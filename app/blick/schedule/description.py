"""A study's design in words, for `blick check` and for a paper's methods section."""

from collections import Counter
from collections.abc import Iterable
from textwrap import fill

from blick.schedule.answers import RATING_SCALE
from blick.schedule.counterbalance import cells
from blick.schedule.plan import sample_plans
from blick.schedule.ratings import all_pairs
from blick.schedule.steps import Step, WordStep, kind_of
from blick.study.definition import Study
from blick.study.doubts import doubts
from blick.study.example_sets import main_and_further_sets
from blick_analysis.formats.wording import count

# Assumed, not measured: a pilot's median on the dashboard is the figure to pay by.
SECONDS = {
    **{"page": 15, "show": 1.5, "choose": 12, "sample": 22, "teach": 15, "ask": 6, "rate": 2.5},
    **{"attention": 5, "questionnaire": 30, "read": 25, "probe": 3},
}
CONSENT_SECONDS = 45

LEVEL_PHRASES = {
    "one-first": "the one-example trials came first",
    "three-first": "the subordinate-level trials came first",
    "simultaneous": "the examples were shown together",
    "sequential": (
        "the examples were shown one at a time for {trials.sequence_ms} ms each, "
        "{trials.sequence_passes} times through, before the test objects appeared"
    ),
    "mixed": "the remaining trials were mixed",
    "blocked": "the remaining trials were blocked by kind",
    "different": "each trial had its own word",
    "same": "a domain's one-example and subordinate-level trials shared a word",
    "teacher": "the puppet showed all the examples",
    "learner": "the puppet showed one example and the learner picked the others",
    "all": "participants saw every example set",
    "one": "participants saw only the single examples",
    "three": "participants saw one set of several examples per domain, at rotating levels",
    "everyone": "participants then rated {paper_pairs}",
    "first": "the first {ratings.first} participants then rated {paper_pairs}",
    "share": "participants then rated {share} of the {pairs} pairs each, dealt in rotation",
    "nobody": "no similarity ratings were collected",
}


def expected_minutes(plan: list[Step]) -> float:
    seconds = CONSENT_SECONDS + sum(SECONDS[kind_of(step)] for step in plan)
    for step in plan:
        if isinstance(step, WordStep) and step.sequence and kind_of(step) != "ask":
            seconds += len(step.examples) * step.sequence.passes * step.sequence.each_ms / 1000
    return seconds / 60


def span(values: Iterable[int]) -> str:
    low, *_, high = sorted([*values] * 2)
    return str(low) if low == high else f"{low} to {high}"


def _either(values: Iterable[int]) -> str:
    *others, last = map(str, sorted(set(values)))
    return f"{', '.join(others)} or {last}" if others else last


def method_paragraph(study: Study) -> str:
    settings = study.settings
    sentences = _sentence_method(study) if settings.task == "sentences" else _picture_method(study)
    if checks := settings.trials.attention_checks:
        sentences.append(f"Attention checks ({checks}) asked for a picture to be matched.")
    if settings.questions:
        names = ", ".join(question.name.replace("_", " ") for question in settings.questions)
        sentences.append(f"A questionnaire covered: {names}.")
    return " ".join(sentences)


def _sentence_method(study: Study) -> list[str]:
    settings, passages = study.settings.sentences, study.passages.values()
    authors = ", ".join(sorted({passage.author for passage in passages} - {""}))
    return [
        f"Participants met {len(passages)} novel words in a web browser, in random order.",
        f"For each they read {_either(settings.counts)} sentences (the number "
        "rotated over items across participants) and rated the word's likeness to "
        f"{span(len(passage.probes) for passage in passages)} probes, in random order, "
        f"from 1 to {settings.scale}.",
        *([f"Items: {authors}."] if authors else []),
    ]


def _picture_method(study: Study) -> list[str]:
    trials, test = study.settings.trials, len(study.names_in("test"))
    domains = sorted({item.superordinate for item in study.objects.values()} - {""})
    origin = f" from {count(len(domains), 'domain')} ({', '.join(domains)})" if domains else ""
    counts = span(
        len({step.trial for step in plan if isinstance(step, WordStep)})
        for plan in sample_plans(study)
    )
    main, further = main_and_further_sets(study)
    kinds = Counter("single" if each.kind == "one" else each.kind for each in main + further)
    sizes = _either(len(each.examples) for each in main + further)
    task = (
        f"selected the word's other referents among the {test} test objects"
        if trials.response == "grid"
        else f"answered {sum(asked for _, asked in trials.yes_no)} yes/no questions about test "
        f"objects (a single example was labelled {trials.single_labellings} times)"
    )
    return [
        f"The stimuli were {len(study.objects)} pictures ({len(study.objects) - test} training, "
        f"{test} test){origin}, shown in a web browser.",
        *(["Participants first saw each test object alone."] if trials.familiarization else []),
        f"On {'a single trial' if counts == '1' else f'each of {counts} trials'} they saw {sizes} "
        f"example{'s' * (sizes != '1')} of a novel word and {task}.",
        f"The example sets were {', '.join(f'{n} {kind}' for kind, n in kinds.items())}.",
        "Their order was counterbalanced by Williams squares; words and positions were shuffled "
        "for each participant.",
        *_factor_sentences(study),
    ]


def _factor_sentences(study: Study) -> list[str]:
    settings = study.settings
    within, across, both = all_pairs(study)
    facts = {
        "trials": settings.trials,
        "ratings": settings.ratings,
        "pairs": len(both),
        "share": min(settings.ratings.pairs_each, len(both)),
        "paper_pairs": f"all {len(within)} pairs within a domain and a rotating "
        f"1/{settings.ratings.cross_domain_parts} of the {len(across)} pairs across domains",
    }
    factors: dict[str, list[str]] = dict(settings.factors)
    if "all" not in factors["example_sets"]:
        del factors["order"], factors["blocking"], factors["labels"]
    elif factors["example_sets"] == ["all"]:
        del factors["example_sets"]
    sentences = []
    for levels in factors.values():
        phrases = [LEVEL_PHRASES[level].format(**facts) for level in levels]
        text = phrases[0] if len(phrases) == 1 else "either " + ", or ".join(phrases)
        sentences.append(f"{text[0].upper()}{text[1:]}.")
    if factors["ratings"] != ["nobody"]:
        sentences.append(f"Similarity was rated from 1 to {RATING_SCALE}, in random order.")
    if (conditions := len(cells(settings))) > 1:
        sentences.append(f"Participants were assigned in rotation to the {conditions} conditions.")
    return sentences


def design_lines(study: Study) -> list[str]:
    settings, plans = study.settings, sample_plans(study)
    lines = [f"{study.name}: no mistakes found."]
    lines += [
        fill(f"Is this meant? {doubt}", 100, subsequent_indent="  ") for doubt in doubts(study)
    ]
    lines += ["", fill(method_paragraph(study), 100), ""]
    main, further = main_and_further_sets(study)
    if main:
        lines += ["Example sets:"]
        lines += [f"  {each.kind:14} {', '.join(each.examples)}" for each in main + further]
    crossed = {factor: levels for factor, levels in settings.factors if len(levels) > 1}
    lines += [f"Crossed: {factor} ({', '.join(levels)})" for factor, levels in crossed.items()]
    return [
        *lines,
        f"Conditions: {len(plans)}",
        f"Recruitment: {settings.recruitment.service}",
        f"Steps: {span(map(len, plans))}",
        f"Expected length: about {span(round(expected_minutes(plan)) for plan in plans)} minutes",
    ]
