import pytest

from blick_analysis.formats.errors import InputError
from blick_analysis.text.tasks import read_chimeras, read_definitions
from blick_analysis.text.tokens import tokenize


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("Two Wugs ate the farmer’s wug.", "WUG", "two ___ ate the farmer ___"),
        ("green___ and ___he and _____s", "", "green ___ and ___ he and ___"),
        ("a cat in a catalogue, cat's", "cat", "a ___ in a catalogue ___"),
        ("Don't drop the ice cream", "ice cream", "don't drop the ___"),
        ("pa\u0302te\u0301 in c++", "c++", "pâté in ___"),
    ],
)
def test_tokenize(text, word, expected):
    assert tokenize(text, word) == tuple(expected.split())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_definition_never_shows_its_word(tmp_path, encoding):
    path = tmp_path / "definitions"
    path.write_bytes("\r\nBeech\tThe beech is a tree; ___ grow tall\r\n\r\n".encode(encoding))
    (definition,) = read_definitions(path)
    assert definition.word == "beech"
    assert " ".join(definition.sentence) == "the ___ is a tree ___ grow tall"


def test_probes_lose_their_order_and_keep_their_ratings(tmp_path):
    path = tmp_path / "chimeras"
    path.write_text("7\ta ___ sleeps\x85 here @@ it bites\tfox,car,dog\t5,1,4\n", encoding="utf-8")
    (chimera,) = read_chimeras(path)
    assert list(chimera.ratings.items()) == [("car", 1), ("dog", 4), ("fox", 5)]
    assert len(chimera.sentences) == 2


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_definitions, "\n", "is empty"),
        (read_definitions, "cat\t___ purrs\ndog,___ barks", "line 2: expected 2 fields"),
        (read_definitions, "cat\ta small animal", "neither ___ nor 'cat'"),
        (read_chimeras, "1\ta ___\tcat,dog\t1", "2 probes but 1 ratings"),
        (read_chimeras, "1\ta ___\tcat,dog\t1,nan", "'nan' is not a number"),
        (read_chimeras, "1\ta ___\tcat,Cat\t1,2", "listed twice"),
        (read_chimeras, "1\ta wug\tcat,dog\t1,2", "no sentence has ___"),
    ],
)
def test_mistakes_are_named(tmp_path, read, text, message):
    (tmp_path / "file").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read(tmp_path / "file")


def test_the_published_training_files_are_read_whole(shared):
    folder = shared / "data" / "text"
    assert len(read_definitions(folder / "nonce.definitions.700.train")) == 700
    sizes = [len(read_chimeras(path)) for path in folder.glob("chimeras.*.train.txt")]
    assert sizes == [220, 220, 220]
