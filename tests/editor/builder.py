"""Someone at the editor, with a real pointer and keyboard."""

from selenium.common.exceptions import (
    ElementClickInterceptedException,
    ElementNotInteractableException,
    StaleElementReferenceException,
)
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.support.browsers import LAPTOP, axe_violations, set_viewport
from tests.support.experimenter import first_password

TABLET = (820, 1100)
_NOT_YET = (
    StaleElementReferenceException,
    ElementClickInterceptedException,
    ElementNotInteractableException,
)
_NAMED = """
const [name, selector] = arguments;
const names = (e) => [e.ariaLabel, ...[e, e.querySelector("strong, .name"), ...(e.labels ?? [])]
  .map((each) => each?.firstChild?.textContent.trim() || each?.textContent.trim())];
const found = [...(document.querySelector("dialog[open]") ?? document).querySelectorAll(selector)]
  .find((e) => !e.disabled && e.checkVisibility() && names(e).includes(name));
found?.scrollIntoView({ block: "center" });
return found;
"""


class Builder:
    def __init__(self, browser):
        self.browser = browser

    def log_in(self, server):
        self.browser.get(server.url)
        self.type("Name", "admin")
        self.type("Password", first_password(server))
        self.click("Log in")
        self.click("All studies")

    def until(self, condition):
        return WebDriverWait(self.browser, 120, 0.15, _NOT_YET).until(lambda _: condition())

    def find(self, selector):
        return self.until(lambda: self.browser.find_element(By.CSS_SELECTOR, selector))

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def sees(self, selector, wanted):
        self.until(lambda: wanted in self.find(selector).text)

    def named(self, name, selector="input, select, textarea"):
        """The control that a person knows by this name, within the dialog if one is open."""
        return self.until(lambda: self.browser.execute_script(_NAMED, name, selector))

    def click(self, *names):
        for name in names:
            pressable = "a, button, label, input[type=checkbox]"
            self.until(lambda name=name, kind=pressable: self.named(name, kind).click() is None)

    def type(self, name, text):
        self.named(name).send_keys(Keys.CONTROL, "a")
        self.press(text)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def drop(self, path, on):
        """As from the desktop."""
        self.browser.execute_script("scrollTo(0, 0)")
        data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
        place = {axis: at + 5 for axis, at in self.find(on).location.items()}
        for kind in ("dragEnter", "dragOver", "drop"):
            self.browser.execute_cdp_cmd(
                "Input.dispatchDragEvent", {"type": kind, "data": data, **place}
            )

    def choose(self, name, option):
        Select(self.named(name, "select")).select_by_visible_text(option)

    def begin(self, name, start):
        self.click("New study")
        self.type("Name", name)
        self.click(start, "Make the draft")
        self.settled()

    def settled(self):
        """Waits until everything is saved and checked, and gives what the checks say."""
        return self.find("#checks[data-current]").text

    def check_page(self):
        """Accessible, free of errors, and no wider than a tablet."""
        assert not (violations := axe_violations(self.browser)), violations
        set_viewport(self.browser, *TABLET)
        assert (
            self.browser.execute_script("return document.documentElement.scrollWidth") <= TABLET[0]
        )
        set_viewport(self.browser, *LAPTOP)
        log = self.browser.get_log("browser")
        assert not (errors := [line["message"] for line in log if line["level"] == "SEVERE"]), (
            errors
        )
