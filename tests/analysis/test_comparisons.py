"""`--by`, the comparisons that nobody asked for, and exclusions."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from blick_analysis import Dataset, InputError, fit
from blick_analysis.figures.conditions import term_figure
from blick_analysis.report.methods import methods
from tests.analysis import made
from tests.support.programs import find_program, unavailable

DOGS = ["labrador", "basset-hound"]
OFFERED = ["dalmatian-4", *DOGS, "cat", "car"]


def study(people, trials, chance, seed=0):
    """`trials` are dicts of columns, and `chance(person, trial)` is that of choosing the dogs."""
    random, rows = np.random.default_rng(seed), []
    for person in people.to_dict("records"):
        for number, trial in enumerate(trials, 1):
            chosen = {"dalmatian-4", *DOGS * (random.random() < chance(person, trial))}
            shown = {
                "participant": person["participant"],
                "trial": number,
                "examples": "dalmatian-1",
            }
            rows += [shown | trial | {"object": o, "selected": int(o in chosen)} for o in OFFERED]
    return pd.DataFrame(rows)


def analyse(choices, people, about=None, **options):
    return fit(Dataset(made.OBJECTS, choices, None, people, about), draws=100, **options)


def main(results):
    """The tests of basic-level matches after one example, by term."""
    found = results.to_json()["comparisons"]
    return {one["term"]: one for one in found if (one["kind"], one["match"]) == ("one", "basic")}


def dog_rates(choices, *by):
    return choices[choices["object"].isin(DOGS)].groupby(["participant", *by])["selected"].mean()


@pytest.fixture(scope="module")
def crossed():
    """A hint lowers the choice of dogs, but only from an expert. Age does nothing."""
    people = made.participants(40, teacher=["novice", "expert"] * 20, age=np.arange(40) + 18)
    trials = [{"hint": hint} for hint in ("none", "given") * 4]

    def chance(person, trial):
        return 0.1 if (person["teacher"], trial["hint"]) == ("expert", "given") else 0.8

    return study(people, trials, chance), people


def test_columns_of_people_and_trials_cross_and_a_number_is_a_covariate(crossed):
    choices, people = crossed
    results = analyse(choices, people, by=["teacher", "Hint", "age"])
    found = main(results)
    assert list(found)[:4] == ["teacher", "hint", "age", "teacher:hint"]
    assert found["hint"]["levels"] == ["none", "given"]
    rates = dog_rates(choices, "hint").unstack().loc[people["participant"]]
    assert found["hint"]["p"] == pytest.approx(
        stats.ttest_rel(rates["none"], rates["given"]).pvalue
    )
    drops = (rates["given"] - rates["none"]).to_numpy()
    welch = stats.ttest_ind(drops[::2], drops[1::2], equal_var=False)
    assert found["teacher:hint"]["interval"] == pytest.approx(list(welch.confidence_interval()))
    line = stats.linregress(people["age"], rates.mean(axis=1))
    assert (found["age"]["difference"], found["age"]["p"]) == pytest.approx(
        (line.slope, line.pvalue)
    )

    text = repr(results)
    assert (
        "effect of teacher on the choice of basic-level matches after one example depended on hint"
        in text
    )
    assert "did not clearly change with age" in text
    assert "The data rule out effects below" in text
    assert "compared in 7 main tests" in text
    figures = results.figures()
    assert {f"comparison_{term.replace(':', '_')}" for term in found} <= set(figures)
    assert "forest" not in figures


def test_one_old_participant_makes_no_effect_of_age():
    people = made.participants(30, age=[*range(18, 47), 90])
    choices = study(people, [{}], lambda person, _: person["age"] == 90)
    found = main(analyse(choices, people, by="age"))["age"]
    assert found["p"] < 0.001
    assert not found["clear"]


@pytest.mark.parametrize("value", ["", "same"])
def test_a_column_that_does_not_vary_has_no_test(crossed, value):
    results = analyse(crossed[0], crossed[1].assign(site=value), by="site")
    assert any("There is no test of site" in caution for caution in results.cautions)


def test_a_trials_number_is_a_covariate_within_people():
    people = made.participants(20)
    choices = study(people, [{"delay": n} for n in range(14)], lambda _, t: t["delay"] / 14)
    slopes = (
        dog_rates(choices, "delay").unstack().apply(lambda r: np.polyfit(r.index, r, 1)[0], axis=1)
    )
    found = main(analyse(choices, people, by="delay"))["delay"]
    assert found["difference"] == pytest.approx(slopes.mean())
    assert found["statistic"] == pytest.approx(stats.ttest_1samp(slopes, 0).statistic)


def test_a_studys_own_factors_are_compared_unasked_in_their_own_order(crossed):
    factors = [
        {"name": "teacher", "levels": ["novice", "expert"]},
        {"name": "hint", "levels": ["given", "none"]},
    ]
    found = main(analyse(*crossed, {"factors": factors}))
    assert list(found) == ["teacher", "hint", "teacher:hint"]
    assert [found[f["name"]]["levels"] for f in factors] == [f["levels"] for f in factors]


@pytest.mark.parametrize(
    ("trial", "term", "in_cell"),
    [
        ({"examples": "dalmatian-1|dalmatian-1|dalmatian-1"}, "repeats", 1),
        ({"negative_examples": "mutt"}, "alternatives", 1),
        ({"contrast_examples": "mutt"}, "alternatives", 1),
        ({"unnamed_examples": "mutt"}, "alternatives", 1),
        ({"speaker": "other"}, "speaker", 0.5),
    ],
)
def test_unlike_trials_are_named_and_compared(trial, term, in_cell):
    people = made.participants(8)
    choices = study(people, [{}, trial], lambda _, shown: not shown).fillna("")
    results = analyse(choices, people)
    assert results.summary.cell("one", "basic") == in_cell
    assert {name: one["means"] for name, one in main(results).items()} == {term: [1, 0]}
    assert ("left out of the 16 cells" if in_cell == 1 else f"differ in {term}") in repr(results)


def test_versions_labels_blocking_and_set_sizes_are_not_pooled_in_silence():
    levels = {"version": [1, 2] * 8, "labels": [*"aabb"] * 4, "blocking": [*"aaaabbbb"] * 2}
    people = made.participants(16, **levels)
    sets = [{"examples": "|".join(f"dalmatian-{n + 1}" for n in range(size))} for size in (2, 3)]
    results = analyse(study(people, sets, lambda *_: 0.5), people)
    assert set(results.comparisons["term"]) == {*levels, "set_size"}
    (caution,) = (text for text in results.cautions if "pool trials" in text)
    assert all(name in caution for name in (*levels, "set_size"))


def test_a_factor_that_only_goes_with_the_cause_gets_no_verdict():
    people = made.participants(80, order=["a"] * 40 + ["b"] * 40, labels=["x"] * 32 + ["y"] * 48)
    choices = study(people, [{}] * 4, lambda person, _: 0.9 if person["order"] == "a" else 0.1)
    results = analyse(choices, people.assign(version=people["order"]), by="labels")
    found = main(results)
    assert found["labels"]["p"] < 0.001
    assert not found["labels"]["clear"]
    assert "since it goes with labels in these data, there is no clear effect" in repr(results)
    assert "changes together with version" in repr(results)
    assert any("so either may be the cause" in sentence for sentence in results.findings)


def test_a_verdict_that_rests_on_people_who_came_back_says_so():
    people = made.participants(48, person=[*"abcdef"] * 8, group=[*"xxxyyy"] * 8)
    choices = study(people, [{}], lambda person, _: person["person"] in "ab")
    results = analyse(choices, people, by="group")
    (finding,) = (text for text in results.findings if text.startswith("42 runs"))
    assert "With one run of each person, the effect of group" in finding
    assert "is no longer clear" in finding
    assert results.to_json()["one_run_each"]["comparisons"][0]["n"] == [3, 3]


def test_a_legend_of_many_lines_names_them_all_above_the_panels():
    people = made.participants(81, a=[*"xyz"] * 27, b=[*"uuuvvvwww"] * 9, c=sorted("pqr" * 27))
    results = analyse(study(people, [{}], lambda *_: 0.5), people, by=["a", "b", "c"])
    figure = term_figure(results.conditions.terms[-1], {})
    figure.draw_without_rendering()
    (legend,) = figure.legends
    assert len(legend.texts) == 1 + 9
    assert legend.get_window_extent().y0 > figure.axes[0].get_tightbbox().y1
    assert legend.get_window_extent().x1 < figure.bbox.x1


def test_a_word_among_a_covariates_numbers_is_named():
    people = made.participants(20, age=[*map(str, range(21, 40)), "twenty"])
    choices = study(people, [{}], lambda *_: 0.5)
    with pytest.raises(InputError, match="but also 'twenty'"):
        analyse(choices, people, by="age")
    assert main(analyse(choices, people, by="age", where="age!=twenty"))["age"]["covariate"]


@pytest.mark.parametrize(
    ("rule", "kept"),
    [
        ("age<20", 2),
        ("age<=20", 3),
        ("age>55", 2),
        ("age >= 55", 3),
        ("age=18.0", 1),
        ("teacher!=Expert", 20),
    ],
)
def test_each_operator_selects_and_excludes(crossed, rule, kept):
    data = Dataset(made.OBJECTS, crossed[0], None, crossed[1])
    assert len(data.selection(rule).kept) == kept
    assert len(data.selection(exclude=rule).kept) == 40 - kept


def test_exclusions_are_counted_and_the_results_given_both_ways(crossed):
    results = analyse(
        *crossed, {"exclude": ["age<22"]}, exclude=["teacher=expert", "age>99"], by="hint"
    )
    found = results.to_json()
    assert found["participants"]["exclusion_rules"] == {
        "age<22": 4,
        "teacher=expert": 18,
        "age>99": 0,
    }
    assert (
        "22 in all: 4 for whom age was under 22, then 18 for whom teacher was expert"
        in methods(results)[0][1]
    )
    assert (
        found["before_exclusions"]["comparisons"]
        == analyse(*crossed, by="hint").to_json()["comparisons"]
    )
    assert "With them included, the effect of hint on the choice" in repr(results)
    assert "becomes clear" in repr(results)


def test_rules_also_apply_to_the_held_out_people(crossed):
    data = Dataset(made.OBJECTS, crossed[0], None, crossed[1])
    assert len(fit(data, exclude="age<48", holdout=data, draws=100).tables["holdout"]) == 10


def test_rules_on_trials_drop_trials(crossed):
    choices, people = crossed
    results = analyse(choices, people, exclude="hint=given")
    expected = dog_rates(choices[choices["hint"] == "none"]).mean()
    assert results.summary.cell("one", "basic") == pytest.approx(expected)
    assert "on 160 trials where hint was given" in methods(results)[0][1]
    assert analyse(choices, people, where="hint=none").summary.cell(
        "one", "basic"
    ) == pytest.approx(expected)


def test_flagged_people_are_counted_and_the_conclusions_checked_without_them(crossed):
    choices, people = crossed
    experts = people.assign(flags=np.where(people["teacher"] == "expert", "left_tab|long_gap", ""))
    text = repr(analyse(choices, experts, by="hint"))
    assert (
        "20 flagged participants (left_tab: 20; long_gap: 20). Without them, the effect of hint"
        in text
    )
    assert "is no longer clear" in text
    one = people.assign(flags=["left_tab"] + [""] * 39)
    assert "Without them, the conclusions about effects are the same" in repr(
        analyse(choices, one, by="hint")
    )
    assert analyse(choices, experts, exclude="flags=long_gap").participants["analysed"] == 20


def test_graded_answers_and_typicality_are_compared_without_any_choices(crossed, tmp_path):
    choices, people = crossed
    graded = choices.assign(rating=1 + 6 * choices["selected"], points=7).drop(columns="selected")
    typical = graded.assign(examples="", trial=graded["trial"] + 8)
    data = Dataset(made.OBJECTS, participants=people, scale_ratings=pd.concat([graded, typical]))
    results = fit(data, by="hint")
    found, plain = main(results)["hint"], main(analyse(choices, people, by="hint"))["hint"]
    assert (found["outcome"], found["p"]) == ("ratings", pytest.approx(plain["p"]))
    assert found["difference"] == pytest.approx(6 * plain["difference"])
    assert "The mean rating differed by hint" in results.save(tmp_path).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "object"}, "changes within a trial"),
        ({"by": "height"}, "no column 'height'"),
        ({"exclude": "teacher<2"}, "needs numbers, but teacher has 'novice'"),
        ({"exclude": "age<young"}, "needs a number"),
        ({"exclude": "age>0"}, "No answers are left"),
        ({"where": "hint=nonsense"}, "No answers are left"),
    ],
)
def test_what_cannot_be_compared_or_excluded_is_named(crossed, options, message):
    with pytest.raises(InputError, match=message):
        analyse(*crossed, **options)


def test_the_lme4_script_runs_from_anywhere_and_finds_the_interaction(crossed, tmp_path):
    rscript, odd = find_program("Rscript"), 'x"); stop("run")#'
    if subprocess.run([rscript, "-e", "find.package('lme4')"], capture_output=True).returncode:
        unavailable("lme4 is not installed")
    choices, people = crossed
    results = analyse(choices, people.rename(columns={"teacher": odd}), by=[odd, "hint"])
    out = results.save(tmp_path / "my report").parent
    script = (out / "mixed_model.R").read_text(encoding="utf-8")
    assert "~ X1 + hint + X1:hint + (1 | participant) + (1 | participant:hint)" in script
    done = subprocess.run([rscript, out / "mixed_model.R"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    effects = pd.read_csv(out / "mixed_model_effects.csv").set_index("term")
    assert effects.loc["X1=expert:hint=given", "high"] < 0
