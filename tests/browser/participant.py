"""A participant who uses the real page with a real pointer and keyboard, and notes each answer."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from selenium.common.exceptions import JavascriptException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput

PASSING = ["connecting", "loading", "saving", "withdrawing", "sequence"]
COMMENTS = ["confirmed", "feedback"]
DOUBLE_CLICK_S, DOUBLE_CLICK_PX = 0.52, 34

# A screen takes no input for its first 200 ms. A brisk participant need not sit that out.
_NEXT_SCREEN = """
const [wanted, passing, brisk] = arguments;
if (!("brisk" in window)) {
  const wait = window.setTimeout;
  window.setTimeout = (f, ms) => wait(f, window.brisk && ms === 200 ? 0 : ms);
}
window.brisk = brisk;
const objects = (node, part) =>
  [...node.querySelectorAll(`${part} [data-object]`)].map(i => i.dataset.object);
const roles = ["example", "negative", "contrast", "unnamed"];
return new Promise((resolve) => (function look() {
  const node = document.querySelector("main[data-ready] > .screen"), name = node?.dataset.screen;
  if (!node || node.answered || (wanted ? name !== wanted : passing.includes(name))) {
    return setTimeout(look, 4);
  }
  const isDisplay = node.matches(".display");
  resolve({
    name, step: Number(node.dataset.step ?? -1), text: node.innerText,
    evidence: Object.fromEntries(roles.map((role) => [role, objects(node, `[data-role=${role}]`)])),
    objects: objects(node, isDisplay ? ":is(button, .single)" : ":is(.grid, .pair, .single)"),
    first_role: node.querySelector(".statement")?.dataset.role ?? null,
    display: isDisplay ? objects(node, ".grid") : [],
  });
})());
"""

_PLACE = """
const [selector, leaving] = arguments;
return new Promise((resolve) => (function look() {
  const node = document.querySelector(selector);
  if (!node || node.disabled) return setTimeout(look, 10);
  if (leaving) document.querySelector(".screen").answered = true;
  const { top, bottom } = node.getBoundingClientRect();
  if (top < 160 || bottom > innerHeight) node.scrollIntoView({ block: "center" });
  const box = node.getBoundingClientRect();
  resolve([box.x + box.width / 2, box.y + box.height / 2].map(Math.round));
})());
"""

_REQUIRED_TICKS = (
    "return [...document.querySelectorAll('[type=radio][required][id]')].map(i => i.id)"
)

_WATCH_PICTURES = """
window.shown = [];
new MutationObserver(() => {
  const now = [...document.querySelectorAll(".frame:not(.covered) img, .tile canvas")];
  const objects = now.map((image) => image.dataset.object);
  if (String(objects) !== String(shown.at(-1))) shown.push(objects);
}).observe(document.querySelector("main"), { subtree: true, childList: true, attributes: true });
"""

HURRY = "{const wait = setTimeout; setTimeout = (f, ms) => wait(f, ms > %d ? ms : ms / 20)}"


def _stored(kind):
    keys = f"Object.keys(localStorage).filter((k) => k.includes(location.pathname + ':{kind}'))"
    return f"{keys}.map((key) => JSON.parse(localStorage[key]))"


@dataclass
class Screen:
    name: str
    step: int
    text: str
    evidence: dict  # role -> objects
    objects: list  # What is offered, or asked about.
    display: list
    first_role: str | None

    @property
    def examples(self):
        return self.evidence["example"]


class Participant:
    def __init__(self, driver, url, touch=False):
        self.driver, self.url, self.touch = driver, url, touch
        self.random, self.brisk = Random(1), True
        self.answers = {}  # step -> (the screen, what was clicked)
        self._last_click = (0, (0, 0))
        driver.set_script_timeout(30)
        driver.get(url)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def screen(self, name=None):
        """Waits for the screen of this name, or else for any that is not a passing one."""
        with suppress(JavascriptException):  # The page may reload itself while we wait.
            return Screen(**self.run(_NEXT_SCREEN, name, PASSING, self.brisk))
        return Screen(**self.run(_NEXT_SCREEN, name, PASSING, self.brisk))

    def wait_for(self, condition):
        """Waits until a JavaScript expression is true."""
        look = f"(function look() {{ ({condition}) ? resolve() : setTimeout(look, 10) }})()"
        self.run(f"return new Promise((resolve) => {look})")

    def wait_until_sent(self):
        self.wait_for(f"{_stored('answer')}.length === 0")

    def wait_for_pictures(self, count):
        arrived = "performance.getEntriesByType('resource').map((entry) => entry.name)"
        self.wait_for(f"new Set({arrived}.filter((url) => /assets/.test(url))).size >= {count}")

    def sees_every_picture(self):
        return self.run(
            "return [...document.images].every((image) => image.naturalWidth) &&"
            "[...document.querySelectorAll('canvas')].every((canvas) => canvas.getContext('2d')"
            ".getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean))"
        )

    def watch_pictures(self):
        self.run(_WATCH_PICTURES)

    def pictures_watched(self):
        """What was in view at each change since `watch_pictures`."""
        return self.run("return shown")

    def stored(self, kind=""):
        """What this study keeps in the browser's storage."""
        return self.run(f"return {_stored(kind)}")

    def text(self, selector="main"):
        return self.run("return document.querySelector(arguments[0]).innerText", selector)

    def token(self):
        return self.stored("token")[0]

    def click(self, selector, leaving=False, times=1):
        """With `leaving`, the next call of `screen` waits for another screen."""
        place = self.run(_PLACE, selector, leaving)
        when, where = self._last_click
        if math.dist(place, where) < DOUBLE_CLICK_PX:
            time.sleep(max(0, when + DOUBLE_CLICK_S - time.monotonic()))
        kind = "touch" if self.touch else "mouse"
        actions = ActionBuilder(self.driver, mouse=PointerInput(kind, kind), duration=0)
        actions.pointer_action.move_to_location(*place).pointer_down().pointer_up()
        for _ in range(times - 1):
            actions.pointer_action.pause(0.15).pointer_down().pointer_up()
        actions.perform()
        self._last_click = (time.monotonic(), place)

    def act(self, action, leaving=True, times=1):
        self.click(f"[data-action={action}]", leaving, times)

    def press(self, *keys, leaving=True):
        if leaving:
            self.run("document.querySelector('.screen').answered = true")
        ActionChains(self.driver).send_keys(*keys).perform()

    def select(self, *objects):
        for name in objects:
            self.click(f".tile:has([data-object='{name}'])")

    def agree(self):
        self.screen("consent")
        self.act("agree")
        return self

    def through_dialog(self, action):
        self.act(action, leaving=False)
        if self.run("return document.querySelector('dialog input') !== null"):
            self.click("dialog input")
        self.act("confirm")

    def answer(self, screen=None):
        """Gives some answer to the screen, and returns the screen."""
        screen = screen or self.screen()
        value = getattr(self, f"_answer_{screen.name}", self._carry_on)(screen)
        if screen.name not in COMMENTS:
            self.answers[screen.step] = (screen, value)
        return screen

    def answer_until(self, name, look=None):
        """Answers up to the first screen of this name. `look(screen)` is called on each."""
        while True:
            screen = self.screen()
            if look:
                look(screen)
            if screen.name == name:
                return screen
            assert screen.step >= 0, f"stopped at {screen.name}: {screen.text}"
            self.answer(screen)

    def given(self, name):
        return [(screen, value) for screen, value in self.answers.values() if screen.name == name]

    def _carry_on(self, screen):
        if self.touch or screen.name == "teach":
            self.act("continue")
        else:
            self.press(Keys.ENTER)

    def _answer_choose(self, screen, count=None):
        chosen = self.random.sample(screen.objects, count or self.random.randint(1, 3))
        self.select(*chosen)
        self.act("done")
        return chosen

    def _answer_sample(self, screen):
        return self._answer_choose(screen, count=2)

    _answer_pick = _answer_sample

    def _answer_attention(self, screen):
        self.click(f".tile:has([data-object='{screen.examples[0]}'])", leaving=True)
        return screen.examples[0]

    def _answer_ask(self, screen):
        yes = screen.step % 2 == 0  # Alternating spares the wait between clicks in one place.
        self.act("yes" if yes else "no")
        return yes

    def _answer_rate(self, screen):
        top = self.run("return document.querySelectorAll('.point').length")
        rating = self.random.randint(1, top)
        if self.touch:
            self.click(f".point[value='{rating}']", leaving=True)
        else:
            self.press(str(rating))
        return rating

    _answer_probe = _answer_judge = _answer_rate

    def _answer_write(self, screen):
        typed = f"thing {screen.step}"
        if self.touch:
            self.click(".typed input")
        self.press(typed, Keys.ENTER)
        return typed

    def _answer_questionnaire(self, screen):
        """Types 48 into the first number box, and ticks each required first option."""
        if self.run("return document.querySelector('input.number') !== null"):
            self.click("input.number")
            self.press("48", leaving=False)
        for name in self.run(_REQUIRED_TICKS):
            self.click(f"#{name}")
        self.act("submit")
        return 48


def before_each_page(chromium, script):
    chromium.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": script})


def hurry(chromium, up_to_ms=5000):
    """Makes the page's pauses twenty times shorter. Its time-outs are longer, and stay."""
    before_each_page(chromium, HURRY % up_to_ms)
