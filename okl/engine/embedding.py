"""The local sentence embedding, loaded once per process and only when first needed."""

import logging
import os
import threading
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
_WEIGHTS, _TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_LONGEST_TEXT = 4000

Vector = NDArray[np.float32]

log = logging.getLogger(__name__)
_loading = threading.Lock()


class Embedder:
    def __init__(self, weights: str | bytes, tokenizer: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.weights, self.tokenizer = weights, tokenizer
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        self._cached = lru_cache(maxsize=4096)(self._embed)

    def embed(self, text: str, max_tokens: int = 128) -> Vector:
        """A read-only unit vector. Texts are never batched: quantisation would let them affect each other."""
        return self._cached(text[:_LONGEST_TEXT], max_tokens)

    def _embed(self, text: str, max_tokens: int) -> Vector:
        tokens = self._tokenizer.encode(text, padding=None, truncation=None).ids
        ids = np.array([[*tokens[:-1][: max_tokens - 1], tokens[-1]]], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector: Vector = self._session.run(None, inputs)[0][0].mean(axis=0)
        vector /= np.linalg.norm(vector)
        vector.flags.writeable = False
        return vector


def load_embedder() -> Embedder | None:
    """The shared embedder, or None where the model is switched off or cannot be had."""
    with _loading:
        return _load(os.environ.get("OKL_EMBEDDING_MODEL", MODEL))


@cache
def _load(model: str) -> Embedder | None:
    if model == "off":
        return None
    try:
        return Embedder(_model_file(model, _WEIGHTS), _model_file(model, _TOKENIZER))
    except Exception as error:  # the hub, the disk and the runtime each have errors of their own
        log.warning("The embedding model %s is unavailable, so okl matches on words alone: %s", model, error)
        return None


def _model_file(model: str, name: str) -> str:
    from pathlib import Path

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if Path(model).is_dir():
        return str(Path(model, name))
    cached = try_to_load_from_cache(model, name)
    return cached if isinstance(cached, str) else hf_hub_download(model, name)
