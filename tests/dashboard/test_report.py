"""The report's options, from its page to `blick fit` and back."""

import io
import json
from zipfile import ZipFile

import lxml.html

from tests.dashboard.desk import finisher, rows, simulate, text


def values(page, name):
    return page.xpath(f"//input[@name='{name}']/@value | //select[@name='{name}']/option/@value")


def test_the_options_reach_the_report_and_are_kept_for_the_next(desk):
    admin = desk("order-effects", "online", "sentences")
    site = admin.site
    simulate(site, "order-effects", *[1] * 13)
    simulate(site, "online", 1, 1)
    rater = finisher(site, "online")
    page = admin.page("/report")
    assert {"order", "timing"} <= set(values(page, "by"))
    assert values(page, "ratings") == ["", "online"]

    chosen = {"by": ["order", "timing"], "ratings": "online", "individual": "yes"}
    admin.act("/report", **chosen, exclude="flags=automated", rules=" slot >= 12 \r\n\r\n")
    assert "Open the report" in text(admin.job("report"))
    path = f"{admin.home}/downloads/report/report.zip"
    archive = ZipFile(io.BytesIO(admin.get(path).data))
    results = json.loads(archive.read("report/results.json"))
    assert {"order", "timing", "order:timing"} <= {c["term"] for c in results["comparisons"]}
    assert results["individual"]
    report = text(lxml.html.fromstring(archive.read("report/report.html")))
    assert "slot was at least 12" in report
    assert "3 raters" in report

    finisher(site, "online")
    assert "Out of date" in text(admin.job("report"))
    rater.withdraw()
    assert admin.get(path).status_code == 404
    page = admin.page("/report")
    ticked = page.xpath("//form//*[@checked or @selected]/@value")
    assert ticked == ["order", "timing", "flags=automated", "online", "yes"]
    assert page.xpath("//textarea/text()") == ["slot >= 12"]


def test_a_mistake_in_the_options_is_named_at_once_and_what_was_typed_stays(desk):
    admin = desk("children", "sentences")
    for options, cause in (
        ({"rules": "age"}, "is no rule"),
        ({"rules": "slot<many"}, "needs a number"),
        ({"rules": "--out=x"}, "is no column"),
        ({"rules": "\n".join(f"slot={n}" for n in range(51))}, "at most 50 rules"),
        ({"by": "height"}, "cannot be compared by height"),
        ({"ratings": "sentences"}, "has no ratings"),
    ):
        reply = admin.post(f"{admin.home}/report", **options)
        page = lxml.html.fromstring(reply.text)
        assert reply.status_code == 400
        assert cause in text(page.find_class("problem")[0])
        assert page.xpath("string(//textarea)") == options.get("rules", "")
    assert rows(admin.page("/log")) == []
    admin.home = "/studies/sentences"
    page = admin.page("/report")
    assert values(page, "by") == values(page, "ratings") == values(page, "individual") == []
