import json

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from blick_analysis import Dataset, InputError, fit, predict
from blick_analysis.formats.taxonomy import MATCHES
from blick_analysis.models.paper import MODELS
from blick_analysis.stats.cells import CELLS, CellAnswers
from blick_analysis.stats.effects import gradient_tests
from blick_analysis.stats.fitting import CellFitter
from tests.analysis import made

KIND = {"|".join(examples): kind for kind, examples in made.example_sets()}


def analyse(choices, ratings=None, participants=None, **options):
    return fit(Dataset(made.OBJECTS, choices, ratings, participants), **{"draws": 100, **options})


def rates_by_hand(choices, values):
    """Participants by cells, with pandas alone."""
    matches = [
        MATCHES[min(made.distance(name, example) for example in examples.split("|"))]
        for name, examples in zip(choices["object"], choices["examples"], strict=True)
    ]
    long = choices.assign(value=values, kind=choices["examples"].map(KIND), match=matches)
    return long.pivot_table("value", "participant", ["kind", "match"])[list(CELLS)]


def cohens_d(rates):
    one, three = rates["one", "basic"], rates["subordinate", "basic"]
    return (one.mean() - three.mean()) / np.sqrt((one.var() + three.var()) / 2)


def test_unbalanced_data_are_averaged_within_and_then_over_participants():
    choices = made.choices(6).sample(frac=0.4, random_state=0)
    learner = choices["participant"].isin(["p0", "p1"])
    choices["teacher_examples"] = np.where(learner, 1, choices["examples"].str.count(r"\|") + 1)
    results = analyse(choices, made.ratings(noise=2))
    tree, observed = results.tree, rates_by_hand(choices, choices["selected"]).mean()
    assert results.generalization["mean"].tolist() == pytest.approx(observed.tolist())

    def predicted(model, beta=1.0):
        trials = list(zip(choices["examples"], choices["teacher_examples"], strict=True))
        p = {
            (shown, n): predict(tree, shown.split("|"), model, teacher_examples=n, beta=beta)
            for shown, n in set(trials)
        }
        values = [p[t][tree.index[name]] for t, name in zip(trials, choices["object"], strict=True)]
        return rates_by_hand(choices, values).mean()

    best = optimize.minimize_scalar(
        lambda x: ((predicted("bayes_basic", 10**x) - observed) ** 2).sum(), bounds=(-2, 3)
    )
    fits = results.models.set_index("model")
    assert fits.loc["bayes_basic", "beta"] == pytest.approx(10**best.x, rel=0.002)
    for model in MODELS:
        cells = predicted(model, 10**best.x)
        assert results.generalization[model].tolist() == pytest.approx(cells.tolist(), abs=1e-3)
        assert fits.loc[model, "r2"] == pytest.approx(observed.corr(cells) ** 2, abs=1e-4)


def test_a_bootstrap_draw_is_the_fit_to_those_participants():
    choices = made.choices(3).sample(frac=0.5, random_state=1)
    again = choices[choices["participant"] == "p0"].assign(participant="copy")
    resampled = analyse(pd.concat([choices[choices["participant"] != "p1"], again]))
    dataset = Dataset(made.OBJECTS, choices)
    draw = CellFitter(CellAnswers(dataset.choices, dataset.items)).fit(
        resampled.tree, np.array([[2.0, 0, 1]])
    )
    assert [draw.r2[name][0] for name in MODELS] == pytest.approx(resampled.models["r2"].tolist())
    assert draw.beta[0] == pytest.approx(resampled.models["beta"][1])


def test_intervals_agree_with_scipys_bootstrap():
    choices = made.choices(40)
    results, rates = analyse(choices, draws=4000), rates_by_hand(choices, choices["selected"])
    one, three = rates["one", "basic"].to_numpy(), rates["subordinate", "basic"].to_numpy()

    def d(a, b, axis):
        pooled = (a.var(axis, ddof=1) + b.var(axis, ddof=1)) / 2
        return (a.mean(axis) - b.mean(axis)) / np.sqrt(pooled)

    settings = {"method": "percentile", "random_state": 0}
    effect = results.summary.coincidence
    assert (effect["d_low"], effect["d_high"]) == pytest.approx(
        stats.bootstrap((one, three), d, paired=True, **settings).confidence_interval, rel=0.03
    )
    assert [results.summary.cell("one", "basic", end) for end in ("low", "high")] == pytest.approx(
        stats.bootstrap((one,), np.mean, **settings).confidence_interval, abs=0.01
    )


def test_the_noise_ceiling_is_what_the_true_rates_reach():
    truth = np.ravel(list(made.RATES.values()))
    samples = [analyse(made.choices(12, seed, children=True)) for seed in range(8)]
    reached = np.mean([np.corrcoef(s.generalization["mean"], truth)[0, 1] ** 2 for s in samples])
    ceiling = np.mean([s.summary.noise_ceiling for s in samples])
    assert 1 - ceiling == pytest.approx(1 - reached, rel=0.35)


def test_the_gradient_is_scipys_one_tailed_paired_t_test_times_12():
    choices = made.choices(10)
    rates = rates_by_hand(choices, choices["selected"])
    tests = analyse(choices).tables["gradient_tests"]
    assert tests["test"].tolist() == ["t"] * 12
    for test in tests.itertuples():
        pair = rates[test.kind, test.nearer], rates[test.kind, test.farther]
        t, p = stats.ttest_rel(*pair, alternative="greater")
        assert (test.t, test.p, test.p_bonferroni) == pytest.approx((t, p, min(12 * p, 1)))


def test_a_difference_without_variance_gets_the_sign_test():
    tests = gradient_tests(np.tile([1.0, 0, 0, 1], (10, 4)))[:3]
    assert tests["test"].tolist() == ["sign"] * 3
    assert tests["p"].tolist() == [0.5**10, 1, 1]
    assert tests["significant"].tolist() == [True, False, False]


def test_results_depend_on_the_seed_and_not_on_row_order():
    choices, ratings = made.choices(), made.ratings(share=0.5)

    def numbers(choices, ratings, seed=0):
        # One of the models heeds the order of the examples.
        found = made.without_models(analyse(choices, ratings, seed=seed)).to_json()
        return found | {"provenance": None}

    shuffled = choices.sample(frac=1, random_state=0)
    shuffled["examples"] = shuffled["examples"].str.split("|").str[::-1].str.join("|")
    first, reseeded = numbers(choices, ratings), numbers(choices, ratings, seed=1)
    assert numbers(shuffled, ratings[::-1]) == first
    assert reseeded["generalization"] == first["generalization"]
    assert reseeded["generalization_intervals"] != first["generalization_intervals"]


def test_childrens_yes_no_answers_between_participants_with_the_adults_tree(tmp_path):
    choices = made.choices(24, children=True)
    assert choices.groupby(["participant", "trial"]).size().eq(10).all()
    made.ratings().to_csv(tmp_path / "adults.csv", index=False)
    rates = rates_by_hand(choices, choices["selected"])
    for ratings, source in ((None, "design"), (tmp_path / "adults.csv", "ratings")):
        found = fit(Dataset(made.OBJECTS, choices), ratings=ratings, draws=100).to_json()
        effect = found["suspicious_coincidence"]
        assert found["tree"]["source"] == source
        assert (effect["n_one"], effect["n_three"]) == (12, 12)
        assert effect["d"] == pytest.approx(cohens_d(rates))
        assert effect["d_interval"][0] < effect["d"] < effect["d_interval"][1]
        assert found["models"]["bayes_basic"]["r2"] > 0.9


def test_examples_from_different_domains_are_reported_apart():
    choices = made.choices(4)
    mixed = choices[choices["trial"] == 1].assign(trial=13, examples="pig|carrot", selected=1)
    plain, results = analyse(choices), analyse(pd.concat([choices, mixed]))
    pd.testing.assert_frame_equal(results.models, plain.models)
    table = results.tables["generalization_mixed"]
    assert table[["match", "mean"]].to_numpy().tolist() == [["superordinate", 1], ["nonmatch", 1]]
    assert any("share no category" in caution for caution in results.cautions)


def test_groups_are_fitted_as_where_would_fit_them():
    people = made.participants(8, age=["10", "9", "9.0", "10"] * 2)
    results = analyse(made.choices(), participants=people, by="Age")
    table = results.tables["groups"]
    alone = analyse(made.choices(), participants=people, where={"age": 10})
    assert table["group"].tolist() == ["9", "10"]
    assert table["d"][1] == pytest.approx(alone.summary.coincidence["d"])
    assert table["beta"][1] == pytest.approx(alone.models["beta"][1])
    assert table["d_difference"][1] == pytest.approx(table["d"][1] - table["d"][0])


def test_sensitivity_refits_at_each_epsilon():
    row = analyse(made.choices()).tables["sensitivity"].set_index("epsilon").loc[0.2]
    models = analyse(made.choices(), epsilon=0.2).models
    assert row.tolist() == pytest.approx([*models["r2"], models["beta"][1]])


def test_findings_follow_the_direction_of_the_effect():
    choices = made.choices(20)
    one_for_three = {
        "|".join(examples): examples[0]
        for kind, examples in made.example_sets()
        if kind == "subordinate"
    }
    swap = one_for_three | {one: three for three, one in one_for_three.items()}
    assert "effect appeared" in repr(analyse(choices))
    assert "effect was reversed" in repr(analyse(choices.replace({"examples": swap})))


@pytest.mark.parametrize(
    "options", [{"epsilon": 0}, {"epsilon": np.nan}, {"draws": 1}, {"seed": -1}]
)
def test_impossible_options_are_refused(options):
    with pytest.raises(InputError, match=f"{next(iter(options))} must be from"):
        analyse(made.choices(1), **options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "change",
    [
        lambda c: c.assign(selected=0),
        lambda c: c[c["participant"] == "p0"],
        lambda c: c[c["trial"] == 1],
        lambda c: c[:1],
        lambda c: c.assign(examples="pig|carrot"),
    ],
    ids=["nothing chosen", "one person", "one trial", "one answer", "only mixed examples"],
)
def test_what_thin_data_leave_undefined_is_null(change):
    found = analyse(change(made.choices(3)), made.ratings(1, share=0.02)).to_json()
    assert found["suspicious_coincidence"]["d_interval"] == [None, None]
    assert " nan" not in json.dumps(found, allow_nan=False).lower()
