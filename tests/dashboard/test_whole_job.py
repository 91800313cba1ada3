"""An experimenter's whole job, in a real browser, against real servers."""

import csv
import io
import os
import re
import subprocess
import sys
from zipfile import ZipFile

import psutil
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.expected_conditions import staleness_of
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.support.browsers import LAPTOP, axe_violations, set_viewport
from tests.support.servers import BLICK, Visitor

ON_ONE_LINE = """
    const range = new Range();
    range.selectNodeContents(arguments[0]);
    const lines = range.getClientRects();
    return lines.length === 1 && lines[0].right <= innerWidth;
"""


class Experimenter:
    def __init__(self, browser):
        self.browser = browser

    def until(self, condition):
        ignored = [StaleElementReferenceException]
        return WebDriverWait(self.browser, 240, 0.15, ignored).until(lambda _: condition())

    def find(self, selector):
        return self.until(lambda: self.browser.find_element(By.CSS_SELECTOR, selector))

    def sees(self, selector, wanted):
        self.until(lambda: wanted in self.find(selector).text)

    def click(self, label, within="", leaves=True):
        page = self.find("html")
        scope = f"//*[@id='{within}']" if within else ""
        path = f"{scope}//*[self::a or self::button or self::summary][normalize-space()='{label}']"
        self.until(lambda: self.browser.find_element(By.XPATH, path).click() is None)
        if leaves:
            self.until(lambda: staleness_of(page)(self.browser))

    def type(self, name, value):
        self.find(f"[name={name}]").send_keys(value)

    def check_page(self):
        """Accessible, free of errors, and no wider than a phone."""
        assert axe_violations(self.browser) == []
        set_viewport(self.browser, 360, 740)
        assert self.browser.execute_script("return document.documentElement.scrollWidth") <= 360
        set_viewport(self.browser, *LAPTOP)
        log = self.browser.get_log("browser")
        assert [line for line in log if line["level"] == "SEVERE"] == []


def test_from_the_first_password_to_the_archived_data(serve, browser, tmp_path):
    server, me = serve("online"), Experimenter(browser)
    saved = {"behavior": "allow", "downloadPath": str(tmp_path)}
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", saved)

    browser.get(server.url)
    me.check_page()
    me.type("name", "admin")
    me.type("password", re.search(r"Password: (\S+)", server.output())[1])
    me.click("Log in")
    me.sees(".warning", "only on this computer")
    assert me.find("#link").get_attribute("value") == f"{server.url}/s/online"
    me.until(lambda: me.find(".qr img").get_property("naturalWidth"))
    me.check_page()

    # A pilot of the ratings, in a tab of its own.
    dashboard = browser.current_window_handle
    Select(me.find("[name=phase]")).select_by_visible_text("Ratings")
    me.click("Preview", leaves=False)
    browser.switch_to.window(me.until(lambda: set(browser.window_handles) - {dashboard}).pop())
    me.sees("main", "similar")
    browser.close()
    browser.switch_to.window(dashboard)

    # Recruiting, with the page keeping up by itself.
    me.type("target", "5")
    me.click("Set target")
    people = [Visitor(server, "online", {"PROLIFIC_PID": f"worker-{n}"}) for n in range(5)]
    for number, person in enumerate(people[:4]):
        person.finish(**({"rate": 5} if number == 0 else {}))
    people[4].enrol()
    people[4].answer(people[4].steps[:1])
    me.sees("#finished", "4")
    me.sees("#active", "1")
    me.sees("#heading", "Full")
    assert len(browser.find_elements(By.CSS_SELECTOR, "#generalization rect")) == 16
    me.check_page()

    # Someone who rated every pair alike is excluded, after second thoughts.
    me.click("Unvarying ratings")
    excluded = me.find("tbody a").text
    me.check_page()
    me.click(excluded)
    me.until(lambda: me.find(".entry img").get_property("naturalWidth"))
    me.type("reason", "A slip")
    me.click("Exclude")
    me.click("Undo the exclusion")
    me.sees("#status", "Finished")
    me.type("reason", "Rated all pairs 5")
    me.click("Exclude")
    me.sees("#status", "Excluded")
    me.check_page()

    def look_up(recruiters_id):
        me.click("Participants")
        me.type("text", recruiters_id)
        me.click("Search")
        code = me.find("tbody a").text
        me.click(code)
        return code

    deleted = look_up("worker-1")
    me.click("Delete for good", leaves=False)
    me.find("[name=sure]").click()
    me.click("Delete")
    me.sees(".notice", f"Deleted {deleted}")

    # The study closes, and someone whose phone died still finishes on another device.
    me.click("Overview")
    me.click("Close")
    assert Visitor(server, "online").enrol()[1]["error"] == "closed"
    look_up("worker-4")
    me.click("Issue a resume link")
    token = me.find("#resume-link").get_attribute("value").partition("#token=")[2]
    me.click("Copy", leaves=False)
    me.sees(".resume button", "Copied")
    assert Visitor(server, "online", token=token).finish()["completion"]

    me.click("Overview")
    me.click("Build the full report")
    me.check_page()
    me.click("Downloads")
    me.click("Prepare and download", within="dataset")
    me.click("Prepare and download", within="payments")
    me.check_page()
    me.until(lambda: next(tmp_path.glob("online-*-payments.csv"), None))
    archive = ZipFile(me.until(lambda: next(tmp_path.glob("online-*-data.zip"), None)))
    table = list(csv.DictReader(io.StringIO(archive.read("participants.csv").decode())))
    assert [(row["status"], row["exclusion_reason"]) for row in table] == [
        ("excluded", "Rated all pairs 5"),
        *[("finished", "")] * 3,
    ]
    me.sees("#report", "Open the report")
    me.click("Download report.zip", leaves=False)
    report = ZipFile(me.until(lambda: next(tmp_path.glob("online-*-report.zip"), None)))
    assert "report/results.json" in report.namelist()
    me.check_page()
    me.click("Open the report")
    me.find("figure img")
    assert browser.execute_script("return origin") == "null"
    browser.back()

    # Prolific says that one finisher has returned the submission.
    export = tmp_path / "prolific.csv"
    export.write_text(
        "Submission id,Participant id,Status\n1,worker-2,RETURNED\n2,worker-3,AWAITING REVIEW\n"
        "3,worker-4,TIMED-OUT\n"
    )
    me.click("Payments")
    (huge := tmp_path / "huge.csv").write_bytes(bytes(6_000_000))
    me.type("submissions", str(huge))
    assert "over 5.0 MB" in me.find("[type=file]").get_property("validationMessage")
    me.type("submissions", str(export))
    me.click("Check")
    assert me.find("#to-approve").get_attribute("value") == "worker-3"
    me.check_page()
    me.find("[name=sure]").click()
    me.click("Delete")
    me.sees(".notice", "Deleted 1 participant")

    me.click("Log")
    for entry in ("set the target to 5", f"excluded {excluded}", f"deleted {deleted}", "closed"):
        me.sees("table", entry)
    me.check_page()
    me.click("Log out")
    browser.get(f"{server.url}/dashboard/studies/online")
    me.sees("h1", "Log in")

    top = psutil.Process(server.process.pid)
    if sys.platform == "linux":
        for process in (top, *top.children(recursive=True)):
            assert not [each for each in process.memory_maps() if "numpy" in each.path]


def test_the_demo_opens_logged_in_with_its_report_and_leaves_nothing(browser, tmp_path, temporary):
    opened, me = tmp_path / "opened", Experimenter(browser)
    note_address = f"import sys; print(sys.argv[1], file=open({str(opened)!r}, 'w'))"
    environment = os.environ | {"BROWSER": f'"{sys.executable}" -c "{note_address}" %s'}
    with subprocess.Popen([*BLICK, "demo"], env=environment, cwd=temporary) as demo:
        try:
            me.until(lambda: demo.poll() is not None or (opened.exists() and opened.read_text()))
            browser.get(opened.read_text().strip())
            me.sees("#finished", "25")
            me.sees("#heading", "Simulated data")
            me.click("Show to a room")
            me.check_page()
            for size in ((1024, 768), (360, 740), LAPTOP):
                set_viewport(browser, *size)
                assert browser.execute_script(ON_ONE_LINE, me.find(".address"))
            browser.back()
            overview = browser.current_url
            me.click("Open the report")
            me.sees("body", "Simulated data")
            browser.get(overview)
        finally:
            demo.terminate()
    me.sees("#offline", "does not answer")
    assert not list(temporary.glob("blick*"))
