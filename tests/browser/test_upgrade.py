import zipfile
from pathlib import Path

from tests.browser.participant import Participant
from tests.support.servers import Visitor, response_to

STORED = Path(__file__).parents[1] / "stored/0.1.0.zip"
UNFINISHED = f"{5:032x}"


def test_someone_who_began_on_0_1_0_finishes_with_what_its_page_stored(browser, link, tmp_path):
    with zipfile.ZipFile(STORED) as archive:
        archive.extractall(tmp_path)
    way = link(tmp_path / "shapes")
    steps = Visitor(way.site, "shapes", token=UNFINISHED).enrol()[1]["steps"]
    unsent = {f"answer:{UNFINISHED}:{s['step']}": response_to(s) for s in steps[14:-3]}
    person = Participant(browser, way.url)
    person.run(
        "for (const [key, value] of Object.entries(arguments[0]))"
        "  localStorage[`blick:${location.pathname}:${key}`] = JSON.stringify(value)",
        {"token:": UNFINISHED, f"last:{UNFINISHED}:": 1_700_000_000_000} | unsent,
    )
    browser.refresh()
    assert person.screen().step == len(steps) - 3
    person.answer_until("finished")
    assert Visitor(way.site, "shapes", token=UNFINISHED).enrol()[1]["completion"]
