"""What `blick text learn` reports about one new word."""

from collections.abc import Sequence
from typing import Any

from blick_analysis.formats.errors import InputError
from blick_analysis.text.context import context_rows
from blick_analysis.text.evaluation import generator
from blick_analysis.text.learners import make_learner
from blick_analysis.text.space import Space
from blick_analysis.text.tasks import Definition
from blick_analysis.text.tokens import SLOT, Sentence, fold, tokenize


def example_sentences(texts: Sequence[str], word: str) -> list[Sentence]:
    sentences = [tokenize(text, word) for text in texts]
    if not sentences:
        raise InputError(f"Give at least one sentence, with {SLOT} where the new word stands.")
    for number, (text, sentence) in enumerate(zip(texts, sentences, strict=True), start=1):
        if SLOT not in sentence:
            lack = f"neither {word!r} nor {SLOT}" if word else f"no {SLOT} to mark the new word"
            fix = "Put each sentence in quotes" + ("." if word else ", and use ___ or --word.")
            raise InputError(f"Sentence {number} has {lack}: {text[:80]!r}. {fix}")
    return sentences


def learn_word(
    space: Space,
    sentences: Sequence[Sentence],
    *,
    word: str = "",
    learner: str = "ours",
    train: Sequence[Definition] = (),
    top: int = 10,
    seed: int = 0,
) -> dict[str, Any]:
    """If the space already has `word`, it is hidden, and its rank shows how well it was learned."""
    word = fold(word).strip()
    if not len(context_rows(space, sentences)):
        raise InputError(
            f"{space.name} knows none of the words around the new word, so there is nothing to "
            "learn from. Add a sentence with common words, in the language of the vectors."
        )
    learned = make_learner(learner, space, train, {word}).learn(
        sentences, generator(sentences, seed)
    )
    if not learned.influence or not learned.vector.any():
        raise InputError(
            f"The learner `{learner}` left out every context word as too frequent or too far "
            "away. Add a sentence with more telling words, or use another learner."
        )
    context = dict.fromkeys(token for sentence in sentences for token in sentence if token != SLOT)
    return {
        "word": word or SLOT,
        "learner": learner,
        "vectors": space.name,
        "neighbours": space.neighbours(learned.vector, top, without=word),
        "context_words": dict(list(learned.influence.items())[:top]),
        "unknown_words": [token for token in context if token not in space.row_of],
        "unused_sentences": [
            number
            for number, sentence in enumerate(sentences, start=1)
            if not len(context_rows(space, [sentence]))
        ],
        "rank": int(space.ranks(learned.vector[None], [word])[0]) if word in space.row_of else None,
        "vector": learned.vector.tolist(),
    }


def describe(found: dict[str, Any]) -> str:
    width = max(map(len, [*found["neighbours"], *found["context_words"]]))
    lines = [
        f"Nearest to {found['word']} (cosine; learner {found['learner']}, {found['vectors']})",
        *(f"  {word:{width}}  {cosine:.2f}" for word, cosine in found["neighbours"].items()),
        "Context words that mattered",
        *(f"  {word:{width}}  {share:4.0%}" for word, share in found["context_words"].items()),
    ]
    if found["unknown_words"]:
        lines.append(f"Unknown, and left out: {', '.join(found['unknown_words'][:20])}")
    lines += [f"Sentence {number} has no known word." for number in found["unused_sentences"]]
    if found["rank"]:
        lines.append(
            f"The space already has {found['word']!r}. Its vector was hidden from the learner, "
            f"and is neighbour number {found['rank']:,}."
        )
    return "\n".join(lines)
