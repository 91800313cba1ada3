"""Signs that a run may be unusable. They are shown and exported, and never reject anyone."""

from collections import Counter
from statistics import median

from blick.participation.records import Record
from blick.schedule.steps import Attention
from blick.study.definition import Study
from blick_analysis.formats.taxonomy import MIXED, example_kind, match_level

FAST_RATING_MS = 500
SAME_RATING_SHARE = 0.9
RATINGS_TO_JUDGE_BY = 20
SECONDS_TO_JUDGE_BY = 60
AWAY_MS = 60_000
LONG_GAP_MS = 600_000

FLAGS = {
    "failed_attention": "answered an attention check wrongly",
    "failed_comprehension": "gave a wrong answer to a practice trial or a comprehension question",
    "other_domain": "chose an object from another domain than the examples'",
    "fast_ratings": f"took a median of under {FAST_RATING_MS} ms a rating",
    "unvarying_ratings": f"gave the same rating at least {SAME_RATING_SHARE:.0%} of the time",
    "left_tab": f"spent over {AWAY_MS // 1000} s in all away from the tab",
    "long_gap": f"let over {LONG_GAP_MS // 60_000} minutes pass between two answers",
    "automated": "used a browser that says it is automated",
    "unplayed_recording": "heard the device's voice in place of a recording that did not play",
    "too_fast": "took under a tenth of the expected time, by the server's clock",
}
# Those that only the browser can know.
REPORTED = ("automated", "unplayed_recording")


def flags_of(record: Record, study: Study) -> list[str]:
    answers = record.answers.values()
    ratings = [answer for answer in answers if type(answer.value) is int]
    times = [answer.rt_ms for answer in ratings if answer.rt_ms is not None]
    uses = Counter(answer.value for answer in ratings).values()
    attention = [all(step.passed(answer.value)) for _, step, answer in record.answered(Attention)]
    raised = {
        "failed_attention": False in attention,
        "failed_comprehension": record.checks().count(False) > attention.count(False),
        "other_domain": _chose_from_another_domain(record, study),
        "fast_ratings": len(times) >= RATINGS_TO_JUDGE_BY and median(times) < FAST_RATING_MS,
        "unvarying_ratings": (
            len(ratings) >= RATINGS_TO_JUDGE_BY and max(uses) >= SAME_RATING_SHARE * len(ratings)
        ),
        "left_tab": sum(answer.away_ms or 0 for answer in answers) > AWAY_MS,
        "long_gap": any((a.gap_ms or 0) + (a.rt_ms or 0) > LONG_GAP_MS for a in answers),
        "too_fast": _was_too_fast(record),
    } | {flag: flag in record.participant.flags for flag in REPORTED}
    return [flag for flag in FLAGS if raised[flag]]


def _was_too_fast(record: Record) -> bool:
    """A client can claim any response times, but not the server's."""
    person = record.participant
    expected_s = sum(record.plan[number].seconds() for number in record.answers)
    if expected_s < SECONDS_TO_JUDGE_BY and len(record.answers) < len(record.plan):
        return False
    taken_ms = (person.finished_ms or person.last_seen_ms) - person.started_ms
    return 0 <= taken_ms < 1000 * expected_s / 10


def _chose_from_another_domain(record: Record, study: Study) -> bool:
    for _, names, chosen in record.judgments():
        examples = [study.objects[name] for name in names]
        # Examples from several domains leave no domain to stray from.
        if example_kind(examples) != MIXED and any(
            match_level(study.objects[name], examples) == "nonmatch" for name in chosen
        ):
            return True
    return False
