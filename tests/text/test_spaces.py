import hashlib
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from gensim.models import Word2Vec

from blick_analysis.formats.errors import InputError
from blick_analysis.text.fetching import fetch_vectors, fetched_folder
from blick_analysis.text.loading import load_space, locate


@pytest.fixture(scope="module")
def table(model):
    return Word2Vec.load(str(model)).wv


@pytest.fixture(scope="module")
def spacy_package(tmp_path_factory, table):
    import spacy

    nlp = spacy.blank("en")
    for word in table.index_to_key:
        nlp.vocab.set_vector(word.title(), table[word])
    package = tmp_path_factory.mktemp("packages") / "en_toy"
    package.mkdir()
    (package / "__init__.py").touch()
    nlp.to_disk(package / "en_toy-1.0")
    return package


def assert_same_vectors(space, table):
    assert sorted(space.words) == sorted(table.index_to_key)
    assert space.vectors(np.arange(len(space.words))) == pytest.approx(table[space.words], abs=1e-5)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("word2vec.txt", {}),
        ("word2vec", {"binary": True}),
        ("word2vec.bin.gz", {"binary": True}),
        ("glove.txt", {"write_header": False}),
        ("gensim.kv", None),
    ],
)
def test_files(table, tmp_path, name, options):
    path = str(tmp_path / name)
    table.save(path) if options is None else table.save_word2vec_format(path, **options)
    space = load_space(path)
    assert_same_vectors(space, table)
    assert space.output_weights is None
    assert space.frequencies[space.row_of["the"]] > 100 * space.frequencies[space.row_of["fox"]] > 0


def test_a_gensim_model_brings_its_counts_and_output_weights(space, table):
    assert_same_vectors(space, table)
    assert space.counts.sum() == 40_000
    assert space.output_weights.shape == space.directions.shape


def test_spacy_by_folder_and_by_name(spacy_package, table, monkeypatch):
    monkeypatch.syspath_prepend(spacy_package.parent)
    for name in (spacy_package, spacy_package / "en_toy-1.0", "en_toy"):
        assert_same_vectors(load_space(str(name)), table)


def test_the_cache_needs_no_reader_and_follows_the_file(tmp_path, without):
    path = tmp_path / "glove.txt"
    path.write_text("Cat 1 0\ncat 0 1\ndog 1 1\n", encoding="utf-8")
    assert list(load_space(str(path)).directions[0]) == [1, 0]
    without("gensim", "wordfreq")
    assert load_space(str(path)).words == ["cat", "dog"]
    path.write_text("fox 1 0\ndog 1 1\n", encoding="utf-8")
    with pytest.raises(InputError, match="uv sync --extra text"):
        load_space(str(path))


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"a letter to a friend\n",
        b"3 2\ncat 1 0\n",
        b"\x80\x04cut",
        b"a 1 nan\nb 1 2\n",
        b"a 1 2 3\nb 1 2\n",
    ],
)
def test_a_file_that_holds_no_vectors_is_named(tmp_path, content):
    (tmp_path / "odd").write_bytes(content)
    with pytest.raises(InputError, match="odd"):
        load_space(str(tmp_path / "odd"))


def test_fetch(spacy_package, table, tmp_path, monkeypatch):
    monkeypatch.setenv("BLICK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with tarfile.open(tmp_path / "model.tar.gz", "w:gz") as archive:
        archive.add(spacy_package, "en_toy-1.0/en_toy")
    digest = hashlib.sha256((tmp_path / "model.tar.gz").read_bytes()).hexdigest()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as web:
        threading.Thread(target=web.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{web.server_port}/model.tar.gz"
        for wrong in ((url, "0" * 64), (f"{url}.gone", digest)):
            with pytest.raises(InputError, match="Could not download"):
                fetch_vectors(*wrong)
        assert not list((tmp_path / "cache").iterdir())
        fetch_vectors(url, digest)
        web.shutdown()
    assert locate("en_core_web_lg") == fetched_folder() / "vocab"
    assert_same_vectors(load_space(), table)
