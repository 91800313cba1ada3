import pytest

from tests.browser.link import Link
from tests.support.browsers import LAPTOP, or_skip, reduce_motion, set_viewport, start_chromium
from tests.support.sites import set_key

# Story, instructions, two trials, instructions and eight ratings.
SHORT = {
    "familiarization": "false",
    "derived": "false",
    "listed": '[["dalmatian-1"], ["dalmatian-1", "mutt", "terrier"]]',
    "attention_checks": "0",
    "ratings": '"share"',
    "pairs_each": "8",
}


@pytest.fixture(scope="package")
def chromium():
    with or_skip(start_chromium) as driver:
        yield driver


@pytest.fixture
def browser(chromium):
    """A new tab. Each test's server has a port, and so a storage, of its own."""
    [first] = chromium.window_handles
    chromium.switch_to.new_window("tab")
    set_viewport(chromium, *LAPTOP)
    reduce_motion(chromium)
    chromium.get_log("browser")
    yield chromium
    faults = [line["message"] for line in chromium.get_log("browser") if is_fault(line)]
    origins = set()
    for tab in set(chromium.window_handles) - {first}:
        chromium.switch_to.window(tab)
        origins.add(chromium.execute_script("return location.origin"))
        chromium.close()
    chromium.switch_to.window(first)
    for origin in origins - {"null"}:  # A later test may be dealt the same port.
        stored = {"origin": origin, "storageTypes": "local_storage"}
        chromium.execute_cdp_cmd("Storage.clearDataForOrigin", stored)
    assert faults == []


def is_fault(line):
    """An uncaught error or a breach of the content security policy, but not a failed request."""
    return line["level"] == "SEVERE" and line["source"] != "network"


@pytest.fixture
def short_study(own_study):
    def make(source="classic", append="", **keys):
        folder = own_study(source)
        for key, value in (SHORT | keys).items():
            set_key(folder, key, value)
        with (folder / "study.toml").open("a", encoding="utf-8") as file:
            file.write(append)
        return folder

    return make


@pytest.fixture
def link(site):
    links = []

    def start(study):
        links.append(Link(site(study)))
        return links[-1]

    yield start
    for each in links:
        each.close()
