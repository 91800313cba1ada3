"""The report's explorer, in a browser."""

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from blick_analysis import Dataset, fit, predict
from blick_analysis.models.paper import MODELS
from tests.analysis import made
from tests.support.browsers import axe_violations, set_viewport
from tests.support.programs import wait_until


def test_negative_examples_the_fitted_bias_and_the_tree_in_view(browser, tmp_path):
    dataset = Dataset(made.OBJECTS.assign(image=""), made.choices(), made.ratings(noise=2))
    results = fit(dataset, draws=100)
    set_viewport(browser, 1024, 700)
    browser.get(results.save(tmp_path).as_uri())
    fitted = results.summary.model("bayes_basic")["beta"]

    def control(name):
        return browser.find_element(By.ID, f"explorer-{name}")

    def click(name):
        browser.find_element(By.CSS_SELECTOR, f"[data-name='{name}']").click()

    def shown():
        found = browser.execute_script(
            "return Object.fromEntries([...document.querySelectorAll('[data-probability]')]"
            ".map(tile => [tile.dataset.name, Number(tile.dataset.probability)]))"
        )
        return pytest.approx([found[name] for name in results.tree.objects], abs=1e-6)

    control("negative").click()
    denied = []
    for name in ("cat", "labrador", "dalmatian-4"):
        denied.append(name)
        click(name)
        for model in MODELS:
            Select(control("model")).select_by_value(model)
            settings = {"beta": fitted, "negative_examples": denied}
            assert predict(results.tree, ["dalmatian-1"], model, **settings) == shown()

    Select(control("trial")).select_by_index(1)
    Select(control("model")).select_by_value("bayes_basic")
    control("beta").send_keys(Keys.END)
    assert predict(results.tree, ["dalmatian-1"], "bayes_basic", beta=1000) == shown()
    control("fitted").click()
    assert predict(results.tree, ["dalmatian-1"], "bayes_basic", beta=fitted) == shown()

    control("projector").click()
    wait_until(lambda: control("projector").text == "Leave full screen")
    click(results.tree.objects[-1])
    assert axe_violations(browser) == []
    control("projector").click()
    wait_until(lambda: control("projector").text == "Full screen")
    top, bottom = browser.execute_script(
        "arguments[0].lastElementChild.scrollIntoView({block: 'end'});"
        "const box = arguments[1].getBoundingClientRect(); return [box.top, box.bottom]",
        control("objects"),
        control("tree"),
    )
    assert 0 <= top < bottom <= 700
