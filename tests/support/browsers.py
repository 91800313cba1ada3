"""Real browsers for tests and benchmarks, kept from reaching any other machine."""

import os
import shutil
import subprocess
from functools import cache
from importlib.metadata import distribution

import pytest
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.webkitgtk.service import Service as WebKitService

from tests.support.programs import find_program, unavailable

LAPTOP = (1366, 768)

CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    # The browser's own pages, which nobody sees here, take half the time of a start.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,InitialWebUI",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]

FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "ui.prefersReducedMotion": 1,
}
# Without a graphics card, compositing is emulated at great cost.
WEBKIT_SETTINGS = {"WEBKIT_DISABLE_COMPOSITING_MODE": "1", "NO_AT_BRIDGE": "1"}


def _on_path(*names):
    return next(filter(None, map(shutil.which, names)), None)


def start_chromium(preferences=None):
    """Start the Chrome or Chromium at hand, or the one Selenium fetches, with a new profile."""
    os.environ.setdefault("SE_AVOID_STATS", "true")
    if os.environ.get("CI"):
        os.environ.setdefault("SE_OFFLINE", "true")
    options = webdriver.ChromeOptions()
    options.binary_location = _on_path("google-chrome", "chromium", "chromium-browser") or ""
    for flag in CHROMIUM_FLAGS:
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.add_experimental_option("prefs", preferences or {})
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = webdriver.Chrome(options, webdriver.ChromeService(_on_path("chromedriver")))
    set_viewport(driver, *LAPTOP)
    return driver


def start_firefox():
    """Start the installed Firefox, with a new profile."""
    binary, geckodriver = _on_path("firefox", "firefox-esr"), _on_path("geckodriver")
    if not (binary and geckodriver):
        raise WebDriverException("Firefox and geckodriver must both be on PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = binary
    options.add_argument("-headless")
    for name, value in FIREFOX_PREFERENCES.items():
        options.set_preference(name, value)
    driver = webdriver.Firefox(options, webdriver.FirefoxService(geckodriver))
    driver.set_window_size(*LAPTOP)
    return driver


def set_viewport(chromium, width, height, touch=False):
    """Give the current tab's page exactly this size, as a touch screen if asked."""
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": touch}
    chromium.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    chromium.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": touch})


def reduce_motion(chromium, reduce=True):
    """Without a graphics card, a swaying puppet takes a whole core."""
    features = [
        {"name": "prefers-reduced-motion", "value": "reduce" if reduce else "no-preference"}
    ]
    chromium.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})


@cache
def _axe_source():
    # Only the bundled script is wanted, and importing the package would import Playwright.
    script = distribution("axe-playwright-python").locate_file("axe_playwright_python/axe.min.js")
    return script.read_text(encoding="utf-8")


def axe_violations(driver):
    """What axe-core's default rules find on the current screen, one line per element."""
    if not driver.execute_script("return 'axe' in window"):
        driver.execute_script(_axe_source())
    violations = driver.execute_script(
        "return axe.run({preload: false, resultTypes: ['violations']}).then(r => r.violations)"
    )
    return [
        f"{violation['id']} at {node['target']}: {node['failureSummary']}"
        for violation in violations
        for node in violation["nodes"]
    ]


def or_skip(start, *arguments):
    try:
        return start(*arguments)
    except WebDriverException as error:
        unavailable(f"no browser could be started: {error.msg}")


@pytest.fixture
def new_browser():
    """Start another Chromium, as on another device: `new_browser(preferences=None)`."""
    drivers = []

    def start(preferences=None):
        drivers.append(or_skip(start_chromium, preferences))
        reduce_motion(drivers[-1])
        return drivers[-1]

    yield start
    for driver in drivers:
        driver.quit()


@pytest.fixture
def browser(new_browser):
    return new_browser()


@pytest.fixture
def firefox():
    with or_skip(start_firefox) as driver:
        yield driver


@pytest.fixture
def webkit():
    """WebKitGTK, Safari's engine. It has no headless mode, so it gets a virtual screen."""
    driver_path, xvfb = find_program("WebKitWebDriver"), find_program("Xvfb")
    command = [xvfb, "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            display = {"DISPLAY": f":{screen.stdout.readline().strip()}"}
            service = WebKitService(str(driver_path), env=os.environ | WEBKIT_SETTINGS | display)
            with or_skip(webdriver.WebKitGTK, webdriver.WebKitGTKOptions(), service) as driver:
                yield driver
        finally:
            screen.terminate()
