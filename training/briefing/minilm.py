"""The sentence embedding that the word vectors imitate. Only training needs it."""

from functools import cache
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from okl.engine.briefing.model import Floats

MODEL = "Xenova/all-MiniLM-L6-v2"
_LONGEST_TEXT, _MOST_TOKENS = 4000, 96


def embed(text: str) -> Floats:
    """A unit vector. Texts are never batched: quantisation would let them affect each other."""
    session, tokenizer = _loaded()
    tokens = tokenizer.encode(text[:_LONGEST_TEXT], padding=None, truncation=None).ids
    ids = np.array([[*tokens[:-1][: _MOST_TOKENS - 1], tokens[-1]]], dtype=np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    vector: Floats = session.run(None, inputs)[0][0].mean(axis=0)
    vector /= np.linalg.norm(vector)
    return vector


@cache
def _loaded() -> tuple[Any, Any]:
    weights = hf_hub_download(MODEL, "onnx/model_quantized.onnx")
    session = onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"])
    return session, Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json")).compile()
