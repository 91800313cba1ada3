"""A lab's own `trials.csv` and conditions: what they give, and what is said of each mistake."""

from collections import Counter
from itertools import combinations
from pathlib import Path
from shutil import copy

import pytest
from click.testing import CliRunner

from blick.cli import main
from blick.schedule.counterbalance import assignment
from blick.schedule.description import method_paragraph
from blick.schedule.design_key import same_design
from blick.schedule.plan import schedule
from blick.schedule.review import people_for_balance, review
from blick.schedule.steps import Ask, Choose, Page, Pick, Show, Teach, WordStep, Write
from blick.study.folders import StudyFile, StudyFolder, built_in
from blick.study.loading import load_study
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.taxonomy import match_level
from tests.support.designs import DESIGNS, FOLDER, build
from tests.support.settings_page import DOCS, settings_in, up_to_date
from tests.support.sites import built_in_study

CLASSIC = built_in("classic")
SERVED = built_in_study("classic").assets
SETTINGS = 'title = "T"\nwords = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"]\n'


def reading(table=None, settings="", files=()):
    texts = {"study.toml": SETTINGS + settings, "trials.csv": table, **dict(files)}
    own = {path: StudyFile(len(text), text.encode) for path, text in texts.items() if text}
    return review(StudyFolder("ours", {**CLASSIC.files, **own}, served=SERVED.get))


def study_of(*arguments, **options):
    return reading(*arguments, **options).or_refuse("ours").study


def said(kind, *arguments, **options):
    return [str(each) for each in reading(*arguments, **options).problems if each.kind == kind]


def steps(study, kind, slot=0):
    return [step for step in schedule(study, slot, slot) if isinstance(step, kind)]


@pytest.mark.parametrize(
    ("cells", "column", "message"),
    [
        ({"examples": "pigg"}, "examples", "pigg is not in objects.csv; did you mean pig?"),
        ({"examples": "pig; cat"}, "examples", "join objects with |"),
        ({"examples": "dog"}, "examples", "that is a category"),
        ({"examples": "|"}, "examples", "nothing beside the |"),
        ({"examples": "pig|" * 13}, "examples", "at most 12"),
        ({"examples": "", "objects": "cat"}, "examples", "needs examples, or a prompt"),
        ({"negative_examples": "pig"}, "negative_examples", "pig is an example too"),
        ({"contrast_examples": "cow"}, "contrast_examples", "not in objects.csv"),
        ({"unnamed_examples": "cow"}, "unnamed_examples", "not in objects.csv"),
        ({"objects": "cat|cat"}, "objects", "cat is listed twice"),
        ({"objects": "all dogs"}, "objects", "no category in objects.csv; did you mean dog?"),
        ({"objects": "1 basic"}, "objects", "only 0 further test objects match pig"),
        ({"examples": "", "prompt": "?", "objects": "1 basic"}, "objects", "there is none"),
        ({"response": "yes-no", "correct": "Yes"}, "correct", "that ought to get a yes"),
        ({"response": "slider"}, "response", "use grid, yes-no, scale, text"),
        ({"block": "a/b/c"}, "block", "OUTER/INNER"),
        ({"prompt": "A {contrast_word}?"}, "prompt", "{contrast_word} is unknown here"),
        ({"candidates": "cat|bear"}, "candidates", "nobody would pick"),
        ({"correct": "pig"}, "correct", "pig is not among the row's test objects"),
        ({"correct": "cat", "response": "text"}, "correct", "needs the response grid or yes-no"),
        ({"correct": "none", "objects": "1 nonmatch"}, "correct", "must name its test objects"),
        ({"target_shown": "last"}, "target_shown", "use first, second"),
        ({"labellings": "0"}, "labellings", "a whole number from 1 to 8"),
        ({"labellings": "2"}, "labellings", "a grid shows its examples once"),
        ({"points": "10", "response": "scale"}, "points", "a whole number from 2 to 9"),
        ({"low_label": "No"}, "low_label", "needs the response scale"),
        ({"timing": "slow"}, "timing", "use simultaneous, sequential"),
    ],
)
def test_a_mistake_in_a_cell_is_named_with_its_line_and_column(cells, column, message):
    row = {"examples": "pig"} | cells
    table = f"{','.join(row)}\ntoucan\n\n{','.join(row.values())}\n"
    (mistake,) = said("mistake", table)
    assert mistake.startswith(f"trials.csv, line 4, {column}: ")
    assert message in mistake


LEARNER = '[factors]\nsampling = "learner"\n'
LISTS = '[factors]\nlist = ["x", "y"]\n'
STORY = {"conditions/list/x/texts/story.md": "# Other"}


@pytest.mark.parametrize(
    ("table", "settings", "files", "message"),
    [
        ("object\npig", "", {}, "trials.csv, line 1: the header lacks examples"),
        ("examples\n", "", {}, "trials.csv: there are no trials yet"),
        ("examples,selected\npig,1", "", {}, "line 1, selected: a condition cannot have this name"),
        ("examples,negative_example\npig,cat", "", {}, "did you mean negative_examples?"),
        ("examples,one_of,block\npig,g,a\ncat,g,b", "", {}, "line 3, one_of: rows with the same"),
        ("examples,list\npig,\npig,z", LISTS, {}, "line 3, list: z is unknown here; use x, y"),
        ("examples,word\npig,one\ncat,One", "", {}, "line 3, word: line 2 has one; spell the two"),
        ("examples,size\npig,big\ncat,big.", "", {}, "line 3, size: line 2 has big; spell the two"),
        ("examples,list\npig,x", LISTS, {}, "no row of trials.csv is for those with list = y"),
        ("examples,response\npig|cat,yes-no", LEARNER, {}, "line 2, candidates: a learner needs"),
        ("examples,candidates\npig,pig|cat", LEARNER, {}, "picks 2, and only 1 are on offer"),
        ("examples,contrast_examples\n" + "pig,cat\n" * 7, "", {}, "the trials need 14, and 12"),
        ("examples\npig", '[factors]\norder = "three-first"', {}, "factors.order: this acts on"),
        ("examples\npig", '[trials]\nlisted = [["cat"]]', {}, "trials.listed: with a trials.csv"),
        ("examples\npig", "", {"texts/blocks/a.md": "Hi"}, "a.md: no block of trials.csv has"),
        (None, '[factors]\ntimming = "sequential"', {}, "unknown key; did you mean timing?"),
        (None, LISTS, {}, "factors.list: this factor changes nothing yet"),
        (None, '[factors]\nlist = ["a|b"]', {}, "factors.list: 'a|b' is no level's name"),
        (None, '[factors]\nregion = ["EU", "NA"]', {}, "a table reads NA as an empty cell"),
        (None, '[factors]\nslot = "x"', {"conditions/slot/x/texts/story.md": "A"}, "is taken"),
        (None, LISTS, STORY | {"conditions/lists/x/study.toml": "#"}, "no factor called lists"),
        (None, LISTS, STORY | {"conditions/list/z/study.toml": "#"}, "after a level: x, y"),
        (None, LISTS, STORY | {"conditions/list/y/texts/consent.md": "A"}, "has no effect"),
        (None, LISTS, STORY | {"conditions/list/y/pictures/cat.svg": "A"}, "has no effect"),
        (None, LISTS, STORY | {"conditions/list/y/study.toml": 'title = "U"'}, "cannot differ"),
        (None, LISTS, STORY | {"conditions/list/y/study.toml": "words = []"}, "too few words"),
        (
            None,
            LISTS,
            STORY | {"conditions/list/y/texts.toml": "[ask]\nyess = 'Y'"},
            "conditions/list/y/texts.toml, ask.yess: unknown key",
        ),
        (
            None,
            LISTS,
            STORY | {"conditions/order/one-first/texts/story.md": "A"},
            "list changes the page story too",
        ),
        (
            "examples,response\npig,scale",
            LISTS,
            {"conditions/list/x/texts/trials.md": "A"},
            "conditions/list/x/texts/trials.md: nobody at this level is shown this page",
        ),
        (None, 'exclude = ["agee<18"]', {}, "exclude[1]: participants.csv will have no column"),
        (None, 'exclude = ["checks_passed<4"]', {}, "since the study has no checks"),
        (None, 'exclude = ["slot"]', {}, "exclude[1]: 'slot' is no rule"),
        (None, '[[questions]]\nname = "q"\nprompt = "?"\npicture = "no.png"', {}, "[1].picture"),
        (None, '[[questions]]\nname = "q"\nprompt = "?"\ntype = "scale"\nmax = 1.5', {}, "2 to 11"),
    ],
)
def test_a_mistake_in_the_design_is_named(table, settings, files, message):
    (mistake,) = said("mistake", table, settings, files)
    assert message in mistake


def test_a_column_that_may_be_misspelt_is_queried():
    (query,) = said("query", "examples,negative,shade\npig,cat,dark")
    assert "line 1, negative: this column is only exported" in query
    assert "did you mean negative_examples?" in query


def test_a_consent_that_promises_another_length_is_queried():
    (query,) = said("query", "examples\npig", '[factors]\nratings = "nobody"')
    assert "consent.md: this promises 25 minutes, but the study takes about 2." in query


def test_a_recording_of_a_prompt_with_both_words_is_refused(tmp_path):
    folder = build("negative", tmp_path)
    table = "examples,contrast_examples,prompt\npig,cat,A {word} or a {contrast_word}?"
    (folder / "trials.csv").write_text(table)
    (folder / "recordings").mkdir()
    copy(Path(__file__).parent / "media/tone.mp3", folder / "recordings/prompt-1-fep.mp3")
    with pytest.raises(InputError, match="prompt-1 says two words"):
        load_study(str(folder))


def test_the_method_counts_shared_words_and_only_the_look_alikes_that_were_shown():
    text = method_paragraph(study_of("examples,word\npig,w\ncat,w\nbee,"))
    assert "On 1 trial the word was one that an earlier trial had used." in text
    assert "The stimuli were 39 pictures" in text
    assert "look-alike" not in text
    text = method_paragraph(study_of("examples\ndalmatian-1|dalmatian-2"))
    assert "The stimuli were 40 pictures" in text
    assert "made of 39 pictures, since a look-alike was rated in place of the other one" in text


def test_one_trial_with_balanced_sides_needs_two_people():
    table, balanced = "examples,unnamed_examples\npig,cat", '[trials]\ntarget_shown = "balanced"'
    assert [people_for_balance(study_of(table, each)) for each in ("", balanced)] == [1, 2]


def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_study():
    saved = (
        "\ufeffOur trials\r\n\r\nExamples;Response;Points;Low label\r\n pig | cat ;Scale;5.0;NA\r\n"
    )
    assert study_of(saved) == study_of("examples,response,points\npig|cat,scale,5")


def test_a_level_has_its_own_texts_and_settings_and_shares_the_rest():
    files = STORY | {
        "conditions/list/x/study.toml": "[trials]\nfamiliarization = false",
        "conditions/list/y/texts.toml": "[ask]\nyes = 'Aye'",
    }
    study = study_of(None, LISTS + "[trials]\nexamples = 2", files)
    x, y = (study.at(assignment(study, slot).conditions) for slot in (0, 1))
    assert ("Other" in x.pages["story"], y.pages) == (True, study.pages)
    assert [each.texts["ask"]["yes"] for each in (x, y)] == ["Yes", "Aye"]
    assert (y.texts["ask"]["no"], x.settings.trials.examples) == ("No", 2)
    assert [len(steps(study, Show, slot)) for slot in (0, 1)] == [0, 24]


def test_a_participant_meets_no_object_of_another_picture_set():
    table = "list,examples,objects\nx,pig,all animal\ny,carrot,all vegetable"
    study = study_of(table, LISTS + 'ratings = "nobody"\n[trials]\nattention_checks = 2')
    for slot, domain in enumerate(("animal", "vegetable")):
        met = {name for step in schedule(study, slot, 0) for name in getattr(step, "objects", [])}
        assert {study.objects[name].superordinate for name in met} == {domain}


def test_a_blocks_page_is_shown_once_under_a_name_that_gives_nothing_away():
    table = "block,examples\ndogs,mutt\npigs/a,pig\npigs/b,pig\ndogs,terrier"
    study = study_of(table, '[factors]\nratings = "nobody"', {"texts/blocks/pigs.md": "Now"})
    shown = [getattr(step, "page", None) or step.trial for step in steps(study, Page | Choose)]
    assert shown[3:] == [1, 2, "block-2", 3, 4]


@pytest.mark.parametrize(
    "keys",
    [
        {"source": "children"},
        {"order": '["one-first", "three-first"]', "blocking": '"blocked"', "labels": '"same"'},
        {"example_sets": '["all", "three"]', "sampling": '"learner"', "listed": '[["pig", "cat"]]'},
    ],
)
def test_the_table_that_new_writes_out_gives_the_same_trials(own_study, tmp_path, keys):
    source = own_study(**keys)
    arguments = ["new", str(tmp_path / "copy"), "--from", str(source), "--trials"]
    assert CliRunner().invoke(main, arguments, catch_exceptions=False).exit_code == 0
    derived, written = (load_study(str(each)).study for each in (source, tmp_path / "copy"))
    assert written.trials
    # Only objects that are drawn at random may differ, within their level.
    keys = {name: name for name in derived.objects}
    for slot in range(24):
        old, new = ([s.for_browser(keys) for s in schedule(x, slot, 5)] for x in (derived, written))
        for step in (each for each in old + new if each["kind"] == "ask"):
            asked, first = (derived.objects[step[key][0]] for key in ("objects", "examples"))
            step["objects"] = match_level(asked, [first])
        assert [step["kind"] for step in old] == [step["kind"] for step in new]
        assert sorted(map(str, old)) == sorted(map(str, new))
        assert [step.get("examples") for step in old] == [step.get("examples") for step in new]


def test_contrast_balances_conditions_examples_places_and_sides():
    study = built_in_study("contrast").study
    plans = [steps(study, Choose, slot) for slot in range(18)]
    for trials in plans:
        shown = [
            (bool(t.unnamed_examples), t.contrast_word > "", t.alternative_first) for t in trials
        ]
        assert sorted(Counter(shown).values()) == [1, 1, 1, 1, 2]
        assert len({word for t in trials for word in (t.word, t.contrast_word) if word}) == 8
    met = Counter(
        (t.examples[0], t.conditions["alternative"], t.trial) for trials in plans for t in trials
    )
    assert Counter(met.values()) == {1: 6 * 3 * 6}
    for trial in plans[0]:
        for alternative in trial.alternatives:
            a, b = study.objects[alternative], study.objects[trial.examples[0]]
            assert (a.basic, a.subordinate == b.subordinate) == (b.basic, False)


def test_in_sampling_all_objects_stay_and_only_the_learner_picks():
    study = built_in_study("sampling").study
    for slot, kinds in ((0, [Teach]), (2, [Teach, Pick])):
        trial = steps(study, WordStep, slot)
        assert list(map(type, trial)) == kinds + [Ask] * 10
        assert {(*step.display, step.display_columns) for step in trial} == {(*study.objects, 5)}
        assert {len(step.examples) + step.picks for step in trial[1:]} == {3}
    assert len(trial[1].candidates) == 29


def test_norming_asks_for_every_name_before_any_category_is_named():
    study = built_in_study("norming").study
    asked = steps(study, WordStep, 3)
    assert sorted(step.objects[0] for step in asked[:45]) == sorted(study.objects)
    assert {(type(step), step.word) for step in asked[:45]} == {(Write, "")}


def test_the_design_changes_with_what_slots_mean_and_nothing_else():
    objects, cat = (CLASSIC.read(path).decode() for path in ("objects.csv", "pictures/cat.svg"))
    first = '[factors]\nratings = "first"\n'

    def version(settings=first, table=None, **files):
        return study_of(table, settings, files)

    usual = version()
    same = [
        usual.model_copy(update={"looks": {}}),  # As 0.1.0 stored it.
        version('plural = "{word}en"\n' + first + "[trials]\nattention_checks = 2"),
        version(**{"objects.csv": objects.replace(",animal,", ",beast,"), "texts/story.md": "New"}),
        version(**{"pictures/cat.svg": cat.replace("</svg>", "<!-- Ours -->\n</svg>")}),
    ]
    others = [
        version(first + 'order = ["one-first", "three-first"]'),
        version(first + "[ratings]\nfirst = 12"),
        version(**{"objects.csv": objects + "cow,test,,,animal,,pictures/puppet.svg\n"}),
        version(**{"pictures/cat.svg": cat.replace("</svg>", '<circle r="9"/></svg>')}),
        version(table="examples\npig"),
        version(table="examples\npig\ntoucan"),
    ]
    assert same[0].digest() == usual.digest()
    assert all(same_design(usual, each) and same_design(each, usual) for each in same)
    assert not any(same_design(*pair) for pair in combinations([usual, *others], 2))


def test_the_manual_has_every_setting_as_it_is_described_and_every_design_as_it_is():
    settings, designs = ((DOCS / name).read_text("utf-8") for name in ("settings.md", "designs.md"))
    assert (up_to_date(settings), up_to_date(designs)) == (settings, designs)
    assert all(f"| `{key}` |" in settings for key, *_ in settings_in())
    assert all(f"`{name}`" in designs for name in DESIGNS)
    assert all(table.read_text("utf-8") in designs for table in FOLDER.glob("*/trials.csv"))
