import hashlib
import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from lxml import html
from PIL import Image
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from blick.cli import main
from blick_analysis import fit, load_dataset, predict
from blick_analysis.formats.pictures import thumbnails
from blick_analysis.models.paper import MODELS
from tests.analysis import made
from tests.support.browsers import axe_violations

ODD_NAME = "=</script><b>$犬$"
FIGURES = [
    "comparison_group",
    "comparison_version",
    "forest",
    "generalization",
    "generalization_by_domain",
    "generalization_by_group",
]
FIGURES += ["model_comparison", "models", "sensitivity", "tree"]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Results with every part of the report, and the folder that they were saved in."""
    folder = tmp_path_factory.mktemp("report")
    people = made.participants(
        8,
        status=["finished"] * 6 + ["unfinished", "excluded"],
        exclusion_reason=[""] * 7 + [ODD_NAME],
        group=["adult", ODD_NAME] * 4,
        version=[1, 2] * 3 + [3, 3],
        flags=["fast|bored"] + [""] * 7,
    )
    tables = {"objects": made.OBJECTS, "choices": made.choices(), "ratings": made.ratings(noise=2)}
    versions = [{"version": n, "method": f"Procedure number {n}."} for n in (1, 2, 3)]
    made.write(
        folder / "data",
        pictures=True,
        study={"title": ODD_NAME, "simulated": True, "withdrawn": 2, "versions": versions},
        participants=people,
        **{name: table.replace("bee", ODD_NAME) for name, table in tables.items()},
    )
    results = fit(folder / "data", by="group", draws=100)
    return results, results.save(folder / "out").parent


def test_every_figure_is_saved_twice_and_marked_as_simulated(saved):
    _, out = saved
    assert sorted(path.stem for path in out.glob("figures/*.svg")) == FIGURES
    for name in FIGURES:
        assert "SIMULATED DATA" in (out / f"figures/{name}.svg").read_text(encoding="utf-8")
        assert (out / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
    tree = (out / "figures/tree.svg").read_text(encoding="utf-8")
    assert "<image" in tree
    assert ">dog<" in tree or "≈ dog" in tree


def test_the_report_is_self_contained_and_accounts_for_its_data(saved):
    results, out = saved
    page = html.fromstring((out / "report.html").read_text(encoding="utf-8"))
    assert all(link.startswith(("data:", "#")) for _, _, link, _ in page.iterlinks())
    assert len(page.xpath("//figure")) == len(FIGURES)
    assert page.xpath("string(//h1)") == ODD_NAME
    assert not page.xpath("//b")
    text = page.xpath("normalize-space(//body)")
    digest = hashlib.sha256((out.parent / "data/choices.csv").read_bytes()).hexdigest()
    for expected in (
        "Simulated data.",
        *results.findings,
        f"We left out 1 who did not finish. We excluded 1 ({ODD_NAME}: 1).",
        "Another 2 withdrew",
        "Flagged but not excluded: bored",
        "version 2 (n = 3). Procedure number 2.",
        "--by group --epsilon 0.05 --draws 100 --seed 0",
        "font cannot print",
        digest,
    ):
        assert expected in text
    assert "Procedure number 3" not in text


def test_tables_hold_the_results_and_no_formula(saved):
    results, out = saved
    assert pd.read_csv(out / "tables/models.csv")["r2"].tolist() == pytest.approx(
        results.models["r2"].tolist()
    )
    groups = pd.read_csv(out / "tables/groups.csv")
    assert groups["group"].tolist() == [f"'{ODD_NAME}", "adult"]
    assert groups["simulated"].all()


def test_the_explorer_agrees_with_the_models_offline(saved, browser):
    results, out = saved
    browser.get((out / "report.html").as_uri())

    def control(name):
        return browser.find_element(By.ID, f"explorer-{name}")

    def assert_shows(examples, model, **settings):
        shown = browser.execute_script(
            "return Object.fromEntries([...document.querySelectorAll('[data-probability]')]"
            ".map(tile => [tile.dataset.name, Number(tile.dataset.probability)]))"
        )
        expected = predict(
            results.tree, examples, model, beta=results.models["beta"][1], **settings
        )
        assert [shown[name] for name in results.tree.objects] == pytest.approx(expected, abs=1e-6)

    assert_shows(["dalmatian-1"], "bayes")
    examples = ["dalmatian-1"]
    for name in ("dalmatian-2", "mutt", "carrot"):
        examples.append(name)
        browser.find_element(By.CSS_SELECTOR, f"[data-name='{name}']").click()
        for model in MODELS:
            Select(control("model")).select_by_value(model)
            assert_shows(examples, model)
    assert control("beliefs").text.endswith("(100%).")

    Select(control("model")).select_by_value("bayes")
    Select(control("trial")).select_by_index(4)
    control("learner").click()
    assert_shows([f"dalmatian-{n}" for n in (1, 2, 3)], "bayes", teacher_examples=1)
    assert control("tree").find_elements(By.TAG_NAME, "circle")
    assert axe_violations(browser) == []
    assert browser.get_log("browser") == []


def test_pictures_never_come_from_outside_the_data_set(tmp_path):
    Image.new("RGB", (9, 9), "red").save(secret := tmp_path / "secret.png")
    images = ["../secret.png", str(secret), "link.png", "broken.png", "linking.svg", "own.png"]
    folder = made.write(tmp_path / "data", objects=made.OBJECTS[3:9].assign(image=images))
    (folder / "link.png").symlink_to(secret)
    (folder / "broken.png").write_bytes(b"no picture")
    (folder / "own.png").write_bytes(secret.read_bytes())
    (folder / "linking.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9">'
        f'<image href="{secret}" width="9" height="9"/></svg>',
        encoding="utf-8",
    )
    data = load_dataset(folder)
    pictures, failed = thumbnails(data.folder, data.items)
    linking, own = map(np.asarray, pictures.values())
    assert len(failed) == 4
    assert (linking == 255).all()
    assert (own == (255, 0, 0)).all()


def test_one_child_under_an_ascii_locale_and_then_a_run_that_leaves_nothing_stale(tmp_path):
    choices, out = made.choices(1, children=True), tmp_path / "out"
    data = made.write(tmp_path / "data", choices=choices, ratings=made.ratings(1).assign(rating=5))
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "blick", "fit", data, "--out", out]
    done = subprocess.run(command, env=os.environ | ascii_locale, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr
    assert b"Warning" not in done.stderr
    found = json.loads((out / "results.json").read_bytes())
    assert found["generalization"]["basic"]["basic"] is None
    assert "SIMULATED" not in (out / "figures/models.svg").read_text(encoding="utf-8")
    page = html.fromstring((out / "report.html").read_text(encoding="utf-8"))
    assert "nan" not in page.xpath("string(//main)").lower().split()

    (out / "figures/mine.svg").touch()
    fit(made.write(data, choices=choices[:0])).save(out)
    assert {path.name for path in out.glob("figures/*")} == {"mine.svg", "tree.pdf", "tree.svg"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--where", "order"], "COLUMN=VALUE"),
        (["--where", "order=x"], "no column 'order'"),
        (["--by", "age"], "no column 'age'"),
        (["--vectors", "x"], "--vectors does not apply"),
        (["--ratings", "missing.csv"], "does not exist"),
    ],
)
def test_bad_options_get_one_message_and_write_nothing(tmp_path, options, message):
    data, out = made.write(tmp_path / "data", choices=made.choices(1)), tmp_path / "out"
    result = CliRunner().invoke(main, ["fit", str(data), "--out", str(out), *options])
    assert isinstance(result.exception, SystemExit)
    assert message in result.output
    assert not out.exists()
