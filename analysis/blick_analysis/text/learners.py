"""The learners by name."""

from collections.abc import Collection, Sequence

from blick_analysis.formats.errors import InputError
from blick_analysis.text.additive import Sum
from blick_analysis.text.context import Learner, context_rows
from blick_analysis.text.encoder import encode
from blick_analysis.text.skipgram import Nonce2Vec, Word2Vec
from blick_analysis.text.space import Space
from blick_analysis.text.tasks import Definition
from blick_analysis.text.weighted import Fitted, Weighted


def make_learner(
    name: str, space: Space, definitions: Sequence[Definition] = (), hidden: Collection[str] = ()
) -> Learner:
    """A learner that has never seen the words `hidden`."""
    if definitions and is_fitted(name):
        usable = usable_definitions(space, definitions, hidden)
        return Fitted(space, hidden, usable, encode if name == "ours" else None)
    match name:
        case "ours" | "weighted":
            return Weighted(space, hidden)
        case "sum":
            return Sum(space)
        case "w2v":
            return Word2Vec(space, hidden)
        case "nonce2vec":
            return Nonce2Vec(space, hidden)
    raise InputError(f"There is no learner called {name!r}.")


def suitable_learners(space: Space, fitted: bool) -> list[str]:
    """Those that can work on the space. Unless fitted, `weighted` would only repeat `ours`."""
    skip_gram = ["nonce2vec", "w2v"] if space.output_weights is not None else []
    return ["ours", *(["weighted"] if fitted else []), "sum", *skip_gram]


def usable_definitions(
    space: Space, definitions: Sequence[Definition], hidden: Collection[str]
) -> list[Definition]:
    """Those that can be fitted on. A hidden word's own definition would give its vector away."""
    usable = [
        definition
        for definition in definitions
        if definition.word in space.row_of
        and definition.word not in hidden
        and len(context_rows(space, [definition.sentence]))
    ]
    if not usable:
        raise InputError(
            f"Nothing in the --train file can be fitted on: each of its words is either unknown "
            f"to {space.name} or among the words to be learned."
        )
    return usable


def is_fitted(name: str) -> bool:
    """Whether the learner makes use of definitions to fit on."""
    return name in ("ours", "weighted")
