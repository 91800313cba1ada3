import csv
import io
import subprocess
import sys
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from blick_analysis.dataset.frames import read_frame
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.spreadsheet import escape, unescape
from blick_analysis.formats.tables import read_rows
from blick_analysis.formats.taxonomy import example_kind, match_level, read_objects

CLEAN = "name,rated_as\njalapeño,crème brûlée\nleek,\n"


def by_rows(data, name="t.csv"):
    return [(r.line, r["name"], r["rated_as"]) for r in read_rows(data, name, ["name"])]


def by_frame(data, name="t.csv"):
    return list(read_frame(data, name, ["name"])[["name", "rated_as"]].itertuples(name=None))


both_readers = pytest.mark.parametrize("read", [by_rows, by_frame])


def test_escaping_is_reversible_and_leaves_no_formula():
    for length in range(5):
        for text in map("".join, product("'=+-@ \t\r\na", repeat=length)):
            assert unescape(escape(text)) == text
            assert not escape(text).startswith(("\t", "\r"))
            assert not escape(text).lstrip().startswith(("=", "+", "-", "@"))


@both_readers
@pytest.mark.parametrize(
    ("data", "lines"),
    [
        (CLEAN.encode(), (2, 3)),
        (CLEAN.replace("\n", "\r\n").encode("utf-8-sig"), (2, 3)),
        (CLEAN.replace(",", ";").encode(), (2, 3)),
        (CLEAN.replace(",", "\t").encode("utf-16"), (2, 3)),
        (CLEAN.replace("\n", "\r").encode(), (2, 3)),
        (CLEAN.replace("ñ", "n\u0303").replace(",", " , ").encode(), (2, 3)),
        (("sep=;\nMy study, 2024\n\n" + CLEAN.replace(",", ";")).encode(), (5, 6)),
        (CLEAN.replace("name,rated_as", "NAME,Rated as").encode(), (2, 3)),
        (CLEAN.replace("leek,", "\n,\nname,rated_as\nleek").encode(), (2, 6)),
        ('"","name","rated.as"\n"1","jalapeño","crème brûlée"\n"2","leek",""\n'.encode(), (2, 3)),
        ('name,rated_as,note\njalapeño,crème brûlée,"a\nb"\nleek,,,,\n'.encode(), (2, 4)),
    ],
)
def test_files_as_people_save_them_give_the_clean_rows_and_true_lines(read, data, lines):
    assert read(data) == [(lines[0], "jalapeño", "crème brûlée"), (lines[1], "leek", "")]


@both_readers
@given(st.lists(st.text(st.sampled_from("aé犬😀±<$,;\"'=\n "), max_size=6), min_size=1, max_size=4))
def test_any_text_survives(read, texts):
    file = io.StringIO()
    csv.writer(file).writerows([("name", "rated_as"), *(("x", escape(t.strip())) for t in texts)])
    assert [row[2] for row in read(file.getvalue().encode())] == [text.strip() for text in texts]


@both_readers
@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "t.csv is empty"),
        (b"nom,age\na,b\n", "t.csv, line 1: the header lacks name. It has: nom, age"),
        (b"name,Name\na,b\n", "line 1: two columns are called 'name'"),
        (b"name,rated_as\na,b\nc,d,e\n", "t.csv, line 3: 3 cells"),
        (b"name,rated_as\na,b,c\n", "t.csv, line 2: 3 cells"),
        (b'name,rated_as\na,"b\nc,d\n', "t.csv, line 2: a quote is opened"),
        (bytes(range(128)) * 9, "line 1: the text is not UTF-8"),
        (CLEAN.encode("utf-16-le"), "t.csv, line 2: the text is not UTF-8"),
        (CLEAN.encode("cp1252"), "t.csv, line 2: the text is not UTF-8. Save it as UTF-8, or as"),
        ("name\r\nleek\r\nżółw\r\n".encode("cp1250"), "t.csv, line 3: the text is not UTF-8"),
    ],
)
def test_a_broken_file_is_named_with_its_line(read, data, message):
    with pytest.raises(InputError, match=message):
        read(data)


def workbook(**sheets):
    book, file = Workbook(), io.BytesIO()
    for title, cells in sheets.items():
        sheet = book.create_sheet(title)
        for place, value in cells.items():
            sheet[place] = value
    book.save(file)
    return file.getvalue()


SHEET = {"B3": "Name", "C3": "rated as", "B4": "żółw", "C4": 3, "B6": 1.5, "C6": True}


@both_readers
@pytest.mark.parametrize(
    "sheets",
    [
        {"a": SHEET},
        {"notes": {"A1": "x"}, "b": {"A1": "Title", **SHEET}},
        {"old": SHEET, "T": SHEET},
    ],
)
def test_a_workbook_gives_its_tables_cells_as_text(read, sheets):
    assert read(workbook(**sheets), "t.xlsx") == [(4, "żółw", "3"), (6, "1.5", "True")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (workbook(a=SHEET, b=SHEET), r"several sheets could be the table \(a, b\)"),
        (workbook(a=SHEET | {"XFD1048576": 1}), "cannot be opened as a workbook"),
        (workbook(a=SHEET)[:2000], "cannot be opened as a workbook"),
        (workbook(), "t.xlsx is empty"),
    ],
    ids=["ambiguous", "vast", "cut", "empty"],
)
def test_an_unusable_workbook_is_explained(data, message):
    with pytest.raises(InputError, match=message):
        by_rows(data, "t.xlsx")


def test_every_mistake_in_objects_is_listed():
    data = (
        "object,set,subordinate,basic,superordinate,rated_as\n"
        "a,test,pug,dog,animal,\na,test,,,,\nb,tset,,,,\nc,test,pug,cat,animal,\nd,test,,,,z\n"
    )
    with pytest.raises(InputError) as error:
        read_objects(data.encode(), "objects.csv")
    causes = ["already on line 2", "training or test", "no tree", "'z', which is not an object"]
    for line, (message, cause) in enumerate(
        zip(str(error.value).splitlines(), causes, strict=True), 3
    ):
        assert message.startswith(f"objects.csv, line {line}: ")
        assert cause in message


def test_kinds_and_matches_treat_an_empty_category_as_shared_with_none():
    data = (
        "object,set,subordinate,basic,superordinate\n"
        "a,Training,pug,dog,animal\nb,test,Pug,Dog,animal\nc,test,NA,dog,animal\n"
        "d,test,NA,,animal\ne,test,,,\n"
    )
    a, *others = read_objects(data.encode(), "objects.csv").values()
    levels = ["subordinate", "basic", "superordinate"]
    assert [example_kind([a, item]) for item in (a, *others)] == ["one", *levels, "mixed"]
    assert [match_level(item, [a]) for item in others] == [*levels, "nonmatch"]
    assert match_level(others[2], [others[1], others[3]]) == "superordinate"


def test_the_servers_readers_load_no_numpy():
    code = "import sys, blick_analysis.formats.taxonomy; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
