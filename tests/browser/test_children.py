"""What a child hears and can do."""

import wave

import pytest

from tests.browser.participant import Participant, before_each_page, hurry, reduce_motion
from tests.support.browsers import set_viewport

# A test machine has no loudspeaker and no voice, so note what the browser is asked to say.
LISTEN = """
window.heard = [];
const note = (what) => heard.push([what, event?.type === "click"]);
speechSynthesis.speak = (utterance) => {
  note(utterance.text);
  setTimeout(() => utterance.onend?.(), 1);
};
const play = HTMLMediaElement.prototype.play;
HTMLMediaElement.prototype.play = function () {
  if (this.src) this.addEventListener("playing", () => note("a recording"), { once: true });
  else note("");
  return play.call(this);
};
"""


@pytest.fixture
def child(browser, link, own_study):
    study = own_study("children")
    (study / "recordings").mkdir()
    for word in ("blick", "fep", "wug"):
        with wave.open(str(study / "recordings" / f"teach-again-{word}.wav"), "wb") as sound:
            sound.setparams((1, 2, 8000, 0, "NONE", ""))
            sound.writeframes(bytes(1600))
    set_viewport(browser, 1024, 768, touch=True)
    before_each_page(browser, LISTEN)
    hurry(browser, up_to_ms=3000)
    return Participant(browser, link(study).url, touch=True).agree()


def test_prompts_are_spoken_from_a_tap_and_answers_get_no_feedback(browser, child):
    word = child.answer_until("ask").text.split("?")[0].split()[-1]
    question = f"Is this a {word}?"
    for reply in ("yes", "no"):
        child.act(reply)
        child.screen("ask")
    child.act("listen", leaving=False)
    heard = child.run("return heard")
    assert heard[:2] == [["", True], ["", True]]
    assert heard[2][0].startswith("Hello! I'm Pip!")
    assert [words for words, _ in heard[3:]] == [
        "Let's learn a new word!",
        f"Look! This is a {word}.",
        "a recording",
        f"Yes, this is a {word}.",
        *[question] * 4,
    ]

    browser.refresh()
    assert child.screen().name == "gate"
    assert child.run("return heard") == []
    child.answer()
    child.screen("ask")
    assert child.run("return heard") == [["", True], ["", True], [question, False]]


def test_targets_are_large_and_only_an_adult_can_end_the_run(browser, child):
    def large_and_wordless(screen):
        sizes = child.run(
            "return [...document.querySelectorAll('main button:not(.listen)')]"
            ".map((button) => button.querySelector('svg') ? button.offsetHeight : 0)"
        )
        assert screen.name == "questionnaire" or min(sizes) >= 100

    child.answer_until("ask", look=large_and_wordless)
    for action in ("withdraw", "next_participant"):
        child.act(action, leaving=False)
        assert child.run("return document.querySelector('[data-action=confirm]').disabled")
        child.act("cancel", leaving=False)

    moving = "return document.getAnimations().filter((each) => each.playState === 'running').length"
    assert child.run(moving) == 0
    reduce_motion(browser, False)
    assert child.run(moving) > 0

    child.wait_until_sent()
    child.through_dialog("next_participant")
    assert "parent or guardian" in child.screen("consent").text
