"""The columns that blick fills in itself, which a lab's questions and conditions cannot take."""

from blick.study.factors import BUILT_IN_FACTORS

PARTICIPANT_COLUMNS = (
    *("participant", "study", "version", "slot", "status", "exclusion_reason", "surplus"),
    *("simulated", "flags", "started_utc", "finished_utc", "duration_s", "steps_saved"),
    *("steps_total", "screen_width", "screen_height", "touch", "person"),
    *BUILT_IN_FACTORS,
)
# These came later, so a question that already has one's name keeps it.
CHECK_COLUMNS = ("checks_passed", "checks_failed")
TRIAL_COLUMNS = (
    *("participant", "trial", "object", "selected", "teacher_examples", "example_kind", "match"),
    *("position", "click_order", "step", "rt_ms", "away_ms", "gap_ms", "contrast_word"),
    *("pick_ms", "rating", "text"),
)


def is_taken_in_trials(column: str) -> bool:
    """The analysis joins each trial to its participant, so their columns must differ too."""
    return column in (*TRIAL_COLUMNS, *PARTICIPANT_COLUMNS, *CHECK_COLUMNS)
