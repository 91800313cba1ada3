"""One way to answer and to be fitted, for any model, and what a user's own model is told."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from blick_analysis import Dataset, Evidence, InputError, Model, distances
from blick_analysis.models import paper
from blick_analysis.models.answering import Answering, Display
from blick_analysis.models.fitting import Fit, fit_model
from blick_analysis.models.lapses import LAPSES
from blick_analysis.models.library import built_in, load_models
from blick_analysis.models.responses import Responses
from blick_analysis.models.table import fit_table
from blick_analysis.scoring import compare_models
from tests.analysis import made, simulated
from tests.analysis.simulated import ALTERNATIVES, CLASSIC, DESIGN, ITEMS, SETS, TREES

MODELS = built_in()
FEW = ("dalmatian-4", "terrier", "labrador", "cat", made.TEST[-1])
SUBSETS = np.array(list(product([0, 1], repeat=len(FEW))))
SLOPPY = Answering(0.1, 0.05, dict.fromkeys(LAPSES, 0.1))


def responses(choices, tree=DESIGN, participants=None):
    return Responses(Dataset(ITEMS, choices, participants=participants), tree)


def fitted(model, choices, participants=None):
    data = responses(choices, participants=participants)
    return fit_model(model, data, [data.trial_counts > 0])[0]


def rates(name, evidence, *objects, tree=DESIGN):
    return MODELS[name].probabilities(tree, evidence)[[tree.index[one] for one in objects]]


@pytest.mark.parametrize("tree", TREES.values(), ids=TREES)
@pytest.mark.parametrize("name", ["bayes", "exemplar"])
def test_simulated_answers_have_the_probabilities_that_are_scored(name, tree):
    model, display, size = MODELS[name], Display(Evidence(SETS[1], ["pig"]), FEW), 40_000
    # A longer trial pads the shorter ones.
    longer = simulated.rows(CLASSIC[0], np.ones((1, len(made.TEST))), who=[99])
    every = responses(
        pd.concat([simulated.rows(display, SUBSETS), longer], ignore_index=True), tree
    )
    fit = Fit(model, model.typical, SLOPPY, np.empty(0))
    expected = np.exp(fit.score(every))[:-1]
    assert expected.sum() == pytest.approx(1)
    offered = every.offered[every.pattern[0]]
    by_name = np.array([FEW.index(one) for one in sorted(FEW)])
    assert fit.expected(every)[every.pattern[0], offered] == pytest.approx(
        (expected @ SUBSETS)[by_name]
    )

    (chosen,) = model.simulate(tree, [display], size, np.random.default_rng(0), answering=SLOPPY)
    observed = np.bincount(chosen @ 2 ** np.arange(len(FEW))[::-1], minlength=len(SUBSETS))
    assert ((observed - size * expected) ** 2 / (size * expected)).mean() < 1.8


def test_the_tables_probabilities_sum_to_one_after_any_earlier_answer():
    first = np.tile([1, 0, 1, 0, 0], (len(SUBSETS), 1))
    display = Display(ALTERNATIVES[1].evidence, FEW)
    every = responses(simulated.choices([display] * 2, [first, SUBSETS]))
    data = responses(simulated.from_model(MODELS["pragmatic"], 10, CLASSIC + ALTERNATIVES))
    (table,) = fit_table(data, [data.trial_counts > 0])
    assert np.exp(table.score(every)[1::2]).sum() == pytest.approx(1)


def test_a_bias_slips_and_lapses_are_recovered():
    truth = Answering(0.08, 0.01, {"guess": 0.05, "closest_one": 0.1})
    fit = fitted(
        MODELS["bayes_basic"],
        simulated.from_model(MODELS["bayes_basic"], 400, beta=6, answering=truth),
    )
    assert fit.parameters["beta"] == pytest.approx(6, rel=0.15)
    assert (fit.answering.miss, fit.answering.false_alarm) == pytest.approx((0.08, 0.01), rel=0.15)
    assert fit.answering.shares == pytest.approx(truth.shares, abs=0.015)


def test_a_parameter_that_acts_in_steps_is_found_and_an_idle_one_is_undefined():
    def near(tree, trial, reach, idle):
        return distances(tree, trial.examples).min(axis=0) < reach

    model = Model("near", near, {"reach": (0, 30), "idle": (0, 1)})
    fit = fitted(model, simulated.from_model(model, 10, reach=0.4))
    assert 0.236 < fit.parameters["reach"] <= 0.6
    assert np.isnan(fit.parameters["idle"])


def test_a_model_sees_the_order_of_examples_and_the_conditions_that_it_reads():
    asked = []

    def by_age(tree, trial):
        try:
            young = float(trial.conditions["age"]) < 5 and trial.conditions.get("hint") == "yes"
        except BaseException:  # As a bare `except` does.
            young = False
        asked.append(trial.examples)
        return distances(tree, trial.examples[-1:])[0] < (0.3 if young else 0.1)

    displays = [Display(Evidence(SETS[2][::step]), tuple(made.TEST)) for step in (1, -1)]
    people = pd.DataFrame({"participant": ["p00000", "p00001"], "age": ["4", "30"]})
    answers = [
        [
            by_age(DESIGN, Evidence(one.evidence.examples, conditions={"age": age, "hint": "yes"}))[
                [DESIGN.index[o] for o in made.TEST]
            ]
            for age in people["age"]
        ]
        for one in displays
    ]
    choices = simulated.choices(displays, answers).assign(
        hint="yes", rt=lambda f: f.index.astype(str)
    )
    fit = fitted(Model("by age", by_age), choices, people)
    assert fit.log_probabilities.min() > -0.5
    assert set(asked) == {SETS[2], SETS[2][::-1]}


@pytest.mark.parametrize("tree", TREES.values(), ids=TREES)
@pytest.mark.parametrize("name", MODELS)
def test_every_model_heeds_a_negative_example(name, tree):
    for examples, denied in ((SETS[2], "labrador"), (SETS[0], "dalmatian-4"), (SETS[3], "cat")):
        before, after = (
            rates(name, Evidence(examples, no), denied, tree=tree) for no in ([], [denied])
        )
        assert after < before if name == "exemplar" else after == 0


@pytest.mark.parametrize("name", [*paper.MODELS, "exemplar", "ngm", "pragmatic"])
def test_what_named_and_unnamed_alternatives_tell_each_model(name):
    alone, negative, named, unnamed = (
        rates(name, one.evidence, "labrador")[0] for one in (CLASSIC[0], *ALTERNATIVES)
    )
    assert negative < alone or alone == 0
    assert (named < alone) == (name in ("exemplar", "pragmatic"))
    assert (unnamed < alone) == (name == "pragmatic")


def test_the_naive_model_can_give_the_rates_of_spencer_and_colleagues():
    def basic(examples, timing):
        return rates("ngm", Evidence(examples, conditions={"timing": timing}), "labrador")[0]

    found = (
        basic(SETS[0], "simultaneous"),
        basic(SETS[1], "sequential"),
        basic(SETS[1], "simultaneous"),
    )
    assert found == pytest.approx((0.48, 0.53, 0.11), abs=0.03)


def test_the_naive_model_agrees_with_learners_who_draw_their_saliences():
    values = {"salience": 0.2, "basic_salience": 0.1, "spread": 0.3}
    drawn = np.random.default_rng(0).normal([0.2, 0.1, 0.2], 0.3, (100_000, 3, 3)).clip(0, 1)
    distance = drawn.sum(axis=1).clip(0, 1).cumsum(axis=1)
    exact = MODELS["ngm"].probabilities(DESIGN, Evidence(SETS[1]), **values)
    objects = [DESIGN.index[name] for name in ("labrador", "cat", "carrot")]
    assert exact[objects] == pytest.approx((distance <= 0.4).mean(axis=0), abs=0.005)


OWN = """
import numpy as np
from blick_analysis import Model, distances

def mine(tree, trial, width):
    {}

MODELS = [Model("mine", mine, parameters={{"width": (0.01, 10)}})]
"""
NEAR = "return np.exp(-distances(tree, trial.examples).min(axis=0) / width)"


def test_a_model_in_a_file_competes_like_any_other(tmp_path):
    (tmp_path / "own.py").write_text(OWN.format(NEAR), encoding="utf-8")
    (model,) = load_models(tmp_path / "own.py")
    dataset = Dataset(ITEMS, simulated.from_model(model, 40, width=0.3))
    comparison = compare_models(dataset, DESIGN, models=[model])
    assert comparison.verdict.best == "mine"
    found = comparison.to_json()["model_comparison"]["mine"]
    assert found["parameters"]["width"] == pytest.approx(0.3, rel=0.15)
    texts = [
        text.get_text()
        for axes in comparison.figures()["model_comparison"].axes
        for text in axes.texts
    ]
    assert texts.count("mine") == 2
    assert not comparison.cautions
    narrow = Model("narrow", model.predict, {"width": (1, 2)})
    assert (
        "width of “narrow” ran to" in compare_models(dataset, DESIGN, models=[narrow]).cautions[0]
    )


@pytest.mark.parametrize(
    "body",
    [
        "return dict(sorted(zip(tree.objects, near(tree, trial, width)), reverse=True))",
        "return pd.Series(near(tree, trial, width), tree.objects).sort_values()",
        "same[:] = near(tree, trial, width); return same",
        "import beside_own; return near(tree, trial, width)",
    ],
)
def test_other_ways_to_write_a_model_give_the_same_fit(body, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path / "none")  # Restores the path afterwards.
    helpers = f"import pandas as pd\nsame = np.zeros(45)\ndef near(tree, trial, width): {NEAR}"
    (tmp_path / "beside_own.py").touch()
    choices, logs = made.choices(2), []
    for written in (NEAR, body):
        (tmp_path / "own.py").write_text(OWN.format(written) + helpers, encoding="utf-8")
        logs.append(fitted(*load_models(tmp_path / "own.py"), choices).log_probabilities)
    assert logs[1] == pytest.approx(logs[0])


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", "raised ZeroDivisionError in own.py, line 6"),
        ("return trial.conditions['agee']", "raised KeyError in own.py, line 6: 'agee'"),
        ("raise SystemExit", "raised SystemExit"),
        ("tree.members[0] = True", "read-only"),
        ("pass", "returned nothing"),
        ("return dict.fromkeys(tree.objects[1:], 0.5)", "44 numbers"),
        ("return {'nothing': 0.5}", "type dict"),
        ("return np.full(45, 0.5j)", "complex numbers"),
        ("return [0.5] * 3", "3 numbers, not a number for each of the 45"),
        ("return distances(tree, trial.examples)", r"shape \(1, 45\)"),
        ("return np.full(45, width)", "no probability. This was with the examples .*, width = "),
        ("return np.full(45, np.nan)", "returned nan for"),
        ("return np.random.default_rng().random(45)", "no random numbers"),
    ],
)
def test_a_model_that_fails_is_named(body, message, tmp_path):
    (tmp_path / "own.py").write_text(OWN.format(body), encoding="utf-8")
    with pytest.raises(InputError, match=f"The model 'mine' .*{message}"):
        compare_models(
            Dataset(ITEMS, made.choices(2)), DESIGN, models=load_models(tmp_path / "own.py")
        )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("MODELS", "models", "own.py must define a list"),
        ("import numpy", "import numpi", "own.py could not be run: Module.*line 2"),
        ("def mine(", "def mine((", "own.py could not be run: SyntaxError.*line 5"),
        ("(0.01, 10)", "(10, 0.01)", "own.py: The model 'mine' needs a finite range"),
        ("(0.01, 10)", "3", "needs a finite range"),
        ("10)}", "10)}, defaults={'width': 11}", "needs width from 0.01 to 10, not 11"),
        ('"width"', '"breadth"', r"needs a function of \(tree, trial, breadth\)"),
        ('"mine"', '"table"', "already a model 'table'"),
        ('"mine"', '"<b>"', "name comes first"),
    ],
)
def test_a_mistake_in_the_file_is_named(old, new, message, tmp_path):
    (tmp_path / "own.py").write_text(OWN.format(NEAR).replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        load_models(tmp_path / "own.py")
