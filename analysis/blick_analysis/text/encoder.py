"""Sentence vectors from all-MiniLM-L6-v2, a small English transformer, run with ONNX Runtime."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from blick_analysis.text.cache import cache_folder, fingerprint, made_once
from blick_analysis.text.extra import UnavailableError, require
from blick_analysis.text.space import Array, unit
from blick_analysis.text.tokens import SLOT, Sentence

Encoder = Callable[[Sequence[Sentence]], Array]

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_LONGEST = 128  # word pieces
_BATCH = 32
_WORTH_CACHING = 200  # sentences


def encode(sentences: Sequence[Sentence]) -> Array:
    """One unit vector for each sentence."""
    texts = [" ".join(sentence).replace(SLOT, "[MASK]") for sentence in sentences]
    if len(texts) < _WORTH_CACHING:
        return _run(texts)
    folder = made_once(
        cache_folder() / "encoded" / fingerprint(REVISION, texts),
        lambda draft: np.save(draft / "vectors.npy", _run(texts)),
    )
    vectors: Array = np.load(folder / "vectors.npy")
    return vectors


def fetch_encoder() -> tuple[Path, Path]:
    """The network and its tokenizer. Once they are on disk, nothing is asked of the hub."""
    require("huggingface_hub")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        tokenizer, network = (
            Path(hf_hub_download(REPOSITORY, name, revision=REVISION))
            for name in ("tokenizer.json", "onnx/model.onnx")
        )
    except (OSError, EntryNotFoundError) as error:
        raise UnavailableError(
            f"With --train, the learner `ours` needs the sentence encoder {REPOSITORY} (90 MB, "
            "downloaded once from Hugging Face), and the download failed. Connect and try again, "
            "or use the learner `weighted`, which needs no encoder."
        ) from error
    return network, tokenizer


@cache
def _model() -> tuple[Any, Any]:
    require("onnxruntime", "tokenizers")
    import onnxruntime
    from tokenizers import Padding, Tokenizer, Truncation

    network, vocabulary = fetch_encoder()
    tokenizer = Tokenizer.from_file(str(vocabulary))
    tokenizer.padding, tokenizer.truncation = Padding(), Truncation(max_length=_LONGEST)
    options = onnxruntime.SessionOptions()
    # Threads that spin while they wait slow everything down on a busy machine.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
    return session, tokenizer.compile()


def _run(texts: Sequence[str]) -> Array:
    session, tokenizer = _model()
    by_length = np.argsort([len(text) for text in texts], kind="stable")  # to pad little
    batches = []
    for start in tqdm(range(0, len(texts), _BATCH), "Encoding", delay=1, leave=False, disable=None):
        pieces = tokenizer.encode_batch([texts[i] for i in by_length[start : start + _BATCH]])
        ids = np.array([piece.ids for piece in pieces], dtype=np.int64)
        mask = np.array([piece.attention_mask for piece in pieces], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        batches.append(session.run(None, inputs)[0].sum(axis=1, where=mask[..., None] == 1))
    return unit(np.concatenate(batches))[np.argsort(by_length)]
