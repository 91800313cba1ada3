from dataclasses import replace

import numpy as np
import pytest

from blick_analysis.formats.errors import InputError
from blick_analysis.text import encoder
from blick_analysis.text.evaluation import definition_ranks
from blick_analysis.text.learners import make_learner
from blick_analysis.text.skipgram import Nonce2Vec, Risk, SkipGram
from blick_analysis.text.space import unit
from blick_analysis.text.tasks import read_definitions
from blick_analysis.text.tokens import tokenize
from blick_analysis.text.weighted import Fitted

LEARNERS = ["ours", "sum", "nonce2vec", "w2v"]
ANIMAL = [tokenize("The ___ hunts with paws and tail"), tokenize("A fox bites the fur of a ___")]


def learn(learner, sentences=ANIMAL, seed=0):
    return learner.learn(sentences, np.random.default_rng(seed))


def letter_counts(sentences):
    """Stands in for the sentence encoder, which would have to be downloaded."""
    return unit(np.array([[" ".join(s).count(c) for c in "aeioustrnl_"] for s in sentences], float))


@pytest.mark.parametrize("name", ["ours", "sum", "nonce2vec"])
def test_a_word_lands_among_its_topic(space, topics, name):
    learned = learn(make_learner(name, space))
    assert set(space.neighbours(learned.vector, 5)) <= set(topics["animal"])
    assert next(iter(learned.influence)) in topics["animal"]
    assert sum(learned.influence.values()) == pytest.approx(1)


@pytest.mark.parametrize("name", LEARNERS)
def test_learning_is_seeded_and_leaves_no_trace(space, name):
    learner = make_learner(name, space)
    first = learn(learner).vector
    learn(learner, [tokenize("the ___ plays a tune")])
    assert np.array_equal(learn(learner).vector, first)
    assert np.array_equal(learn(learner, seed=1).vector, first) == (name in ("ours", "sum"))
    for array in (space.directions, space.lengths, space.output_weights, space.counts):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


@pytest.mark.parametrize("name", [*LEARNERS, "fitted"])
def test_a_hidden_vector_has_no_effect(space, definition_files, name):
    def learned_in(space):
        if name != "fitted":
            return learn(make_learner(name, space, hidden={"sleeps"})).vector
        usable = [d for d in read_definitions(definition_files[0]) if "sleeps" not in d.sentence]
        return learn(Fitted(space, {"sleeps"}, usable, letter_counts)).vector

    directions, outputs = space.directions.copy(), space.output_weights.copy()
    directions[space.row_of["sleeps"]] = directions[space.row_of["piano"]]
    outputs[space.row_of["sleeps"]] *= -9
    changed = replace(space, directions=directions, output_weights=outputs)
    assert learned_in(changed) == pytest.approx(learned_in(space))


def test_sum_adds_all_but_the_frequent_words(space):
    vector = learn(make_learner("sum", space), [tokenize("the ___ and a cat, cat, dog")]).vector
    rows = np.array([space.row_of[word] for word in ("cat", "cat", "dog")])
    assert vector == pytest.approx(space.vectors(rows).sum(axis=0))


def test_a_step_follows_the_gradient_of_the_log_likelihood(space):
    vector, row = np.linspace(-1, 1, 16), space.row_of["cat"]
    output = space.output_weights[row]
    step = SkipGram(space, (), "w2v").step(vector, row, 0, np.random.default_rng(0))
    assert step == pytest.approx(output / (1 + np.exp(output @ vector)))


def test_subsampling_keeps_words_by_the_published_formula(space):
    rows = np.array([space.row_of["the"]])
    keep = SkipGram(space, (), "w2v").keep_probability
    assert keep(rows, space.counts[rows[0]] / 4) == pytest.approx([0.75])
    assert keep(rows, space.counts[rows[0]]) == [1]


def test_nonce2vec_starts_from_the_distinct_words_and_slows_down(space):
    risk = Risk(sample_per_token=1e3, window=10**6, negatives=0, rate_decay=2)
    rows = np.array([space.row_of[word] for word in ("cat", "dog", "cat")])
    expected = space.vectors(rows[:2]).sum(axis=0, dtype=float)
    for earlier, output in enumerate(space.output_weights[rows]):
        expected += np.exp(-earlier / 2) * output / (1 + np.exp(output @ expected))
    learned = learn(Nonce2Vec(space, risk=risk), [tokenize("cat dog ___ cat")])
    assert learned.vector == pytest.approx(expected, abs=1e-5)


def test_nonce2vec_beats_w2v(space, definition_files):
    test = read_definitions(definition_files[1])
    bold, cautious = (
        definition_ranks(make_learner(name, space), space, test, 0) for name in ("nonce2vec", "w2v")
    )
    assert bold.mean() < cautious.mean()


@pytest.mark.parametrize("encode", [None, letter_counts])
def test_fitting_learns_what_the_context_alone_cannot_say(space, topics, tmp_path, encode):
    # Here animals are defined by words of music, and the other way round.
    pairs = [*zip(topics["animal"], topics["music"], strict=True)]
    rows = [f"{a}\t___ {b}\n{b}\t___ {a}\n" for a, b in pairs[2:]]
    (tmp_path / "odd").write_text("".join(rows) * 5, encoding="utf-8")
    sentence = [tokenize("___ piano violin")]
    fitted = Fitted(space, (), read_definitions(tmp_path / "odd"), encode)
    cat = [
        space.cosines(learn(one, sentence).vector, ["cat"])[0]
        for one in (fitted, make_learner("ours", space))
    ]
    assert cat[0] > cat[1] + 0.3


def test_skip_gram_learners_say_what_a_space_lacks(space):
    with pytest.raises(InputError, match=r"output weights.*blick text train"):
        make_learner("nonce2vec", replace(space, output_weights=None))


def test_the_real_encoder_knows_what_sentences_mean():
    from huggingface_hub import try_to_load_from_cache

    if not try_to_load_from_cache(encoder.REPOSITORY, "onnx/model.onnx", revision=encoder.REVISION):
        pytest.skip("the sentence encoder has not been downloaded")
    texts = ["a ___ is a small furry pet that purrs", "___ is a tax", "the ___ is a kitten"]
    pet, tax, kitten = encoder.encode([tokenize(text) for text in texts])
    assert pet @ kitten > pet @ tax + 0.1
    assert encoder.encode([tokenize(texts[1])])[0] == pytest.approx(tax, abs=1e-4)
