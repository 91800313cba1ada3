"""What a child hears and can do."""

import re
import wave

import pytest
from werkzeug.wrappers import Response

from tests.browser.exports import rows
from tests.browser.participant import Participant, before_each_page, hurry
from tests.support.browsers import reduce_motion, set_viewport

# A test machine has no loudspeaker and no voice, so note what the browser is asked to say.
LISTEN = """
window.heard = [];
const note = (what) => heard.push([what, event?.type === "click"]);
window.voices = [];
speechSynthesis.getVoices = () => voices;
window.SpeechSynthesisUtterance = function (text) { this.text = text };
speechSynthesis.speak = (utterance) => {
  note(utterance.text);
  window.lastVoice = utterance.voice?.name ?? null;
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
def recorded(link, own_study):
    study = own_study("children")
    (study / "recordings").mkdir()
    for word in ("blick", "fep", "wug"):
        with wave.open(str(study / "recordings" / f"teach-again-{word}.wav"), "wb") as sound:
            sound.setparams((1, 2, 8000, 0, "NONE", ""))
            sound.writeframes(bytes(1600))
    return link(study)


@pytest.fixture
def child(browser, recorded):
    return listening(browser, recorded)


def listening(browser, way):
    set_viewport(browser, 1024, 768, touch=True)
    before_each_page(browser, LISTEN)
    hurry(browser, up_to_ms=3000)
    return Participant(browser, way.url, touch=True).agree()


def sentences(child):
    return [words for words, _ in child.run("return heard") if words]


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


def test_the_system_picks_the_voice_where_every_voice_claims_to_be_the_default(child):
    def voice_among(*defaults):
        voices = [
            {"name": name, "lang": "en-US", "localService": True, "default": name in defaults}
            for name in ("Bubbles", "Samantha")
        ]
        child.run("voices = arguments[0]", voices)
        child.act("listen", leaving=False)
        return child.run("return lastVoice")

    child.answer_until("ask")
    assert voice_among("Samantha") == "Samantha"
    assert voice_among("Bubbles", "Samantha") is None


@pytest.mark.parametrize("sound", [b"", b"no sound at all"])
def test_a_recording_that_cannot_play_is_reported(browser, recorded, sound):
    recorded.spoil(".wav", lambda request, deliver: Response(sound, mimetype="audio/wav"))
    child = listening(browser, recorded)
    child.answer_until("ask")
    assert any(words.startswith("See? It's a") for words in sentences(child))
    assert "could not be played" in child.text("#notice")
    child.answer()
    [row] = rows(child, recorded, "participants.csv")
    assert "unplayed_recording" in row["flags"]


def test_an_attention_check_is_spoken(browser, link, own_study):
    study = own_study("children", familiarization="false\nattention_checks = 3")
    child = listening(browser, link(study))
    child.answer_until("attention")
    child.wait_for("heard.at(-1)[0].startsWith('Please select')")
    assert sentences(child)[-2] == "Can you find this one?"


EVIDENCE = """\
examples,negative_examples,contrast_examples,unnamed_examples,objects,target_shown,prompt,correct
dalmatian-1,mutt,terrier,pig,cat,second,Is this one a {word} or a {contrast_word}?,none
"""


def test_each_kind_of_evidence_is_shown_and_spoken_in_its_turn(browser, link, own_study):
    study = own_study("children", example_sets='"all"')
    (study / "trials.csv").write_text(EVIDENCE, encoding="utf-8")
    child = listening(browser, link(study))
    child.answer_until("gate")
    child.watch_pictures()
    asked = child.answer_until("ask")
    in_order = [asked.evidence[role][0] for role in ("negative", "contrast", "unnamed", "example")]
    assert [each for each in child.pictures_watched() if each][:4] == [
        in_order[:count] for count in (1, 2, 3, 4)
    ]
    child.act("yes")
    child.screen("feedback")
    child.wait_for("heard.at(-1)[0].startsWith('The answer')")
    word, other = re.search(r"one a (\w+) or a (\w+)", asked.text).groups()
    assert sentences(child)[-7:] == [
        f"Look! This is not a {word}.",
        f"Look! This is a {other}.",
        "Look at this!",
        f"Look! This is a {word}.",
        f"Is this one a {word} or a {other}?",
        "Not quite.",
        "The answer is no.",
    ]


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
