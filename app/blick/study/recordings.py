"""The names that a study's recordings can have."""

from collections.abc import Mapping

from blick.study.definition import Study
from blick.study.trial_table import WORD_PLACEHOLDERS, prompt_names
from blick_analysis.formats.tables import folded

_PROMPTS = (
    *("general-ready", "teach-ready", "teach-unnamed", "show-title", "rate-question"),
    *("attention-target", "attention-question", "sample-hint", "write-question"),
    *(f"feedback-{verdict}" for verdict in ("right", "wrong", "yes", "no", "marked", "none")),
    "finished-child",
)
# These speak a word, so there is one recording for each.
_WORD_PROMPTS = (
    *(f"teach-{naming}" for naming in ("first", "again", "last", "negative", "contrast")),
    *(f"{kind}-question" for kind in ("ask", "choose", "select", "judge", "sample")),
    "sample-confirmed",
)


def recording_names(study: Study) -> list[str]:
    names = [*_PROMPTS, *(f"page-{page}" for page in study.pages)]
    with_words = list(_WORD_PROMPTS)
    for prompt, name in prompt_names(study.trials).items():
        if not all(said := _words_in(prompt)):
            (with_words if any(said) else names).append(name)
    return names + [f"{name}-{word}" for name in with_words for word, *_ in study.settings.words]


def unrecordable_prompts(study: Study) -> list[str]:
    """Each participant draws their own pair of words, so no recording fits a prompt with both."""
    return [name for prompt, name in prompt_names(study.trials).items() if all(_words_in(prompt))]


def _words_in(prompt: str) -> tuple[bool, bool]:
    """Whether it says the trial's word, and whether the contrast's."""
    return any(each in prompt for each in WORD_PLACEHOLDERS), "{contrast_" in prompt


def under_their_prompts(recordings: Mapping[str, str], study: Study) -> dict[str, str]:
    """A file's name matches in any letter case, as the browser's look-up does not."""
    known = {folded(name): name for name in recording_names(study)} if recordings else {}
    return {known.get(folded(name), name): asset for name, asset in recordings.items()}
