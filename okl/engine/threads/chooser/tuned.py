"""The shared MiniLM with low-rank corrections (LoRA) that make it attend to what a remark teaches."""

from collections.abc import Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from okl.engine.embedding import Embedder
from okl.engine.threads.chooser.text import prose
from okl.engine.threads.thread import Thread

if TYPE_CHECKING:
    from onnx import GraphProto, NodeProto

MAX_TOKENS = 56
_READ_WHOLE, _ENDING, _SHORTEST_REPLY = 280, 200, 40  # characters
_MOST_REPLIES = 2
# An ordinary remark's score, which stands in for a missing one.
_TYPICAL = -2.0
# Checksum of the first layer's query bias in the model that the corrections were trained on.
_BASE_LAYER, _BASE_CHECKSUM = "encoder.layer.0.attention.self.query", 0x102D82CB

Arrays = Mapping[str, NDArray[Any]]


class OtherModelError(Exception):
    """The corrections would turn any other embedding model's output into noise."""


class TunedReader:
    def __init__(self, embedder: Embedder, corrections: Arrays) -> None:
        self._embedder = Embedder(_corrected_model(embedder.weights, corrections), embedder.tokenizer)
        self._head = corrections["head"].astype(np.float32)

    def scores(self, thread: Thread) -> list[float]:
        """How much is taught by the opening remark's start, by its end, and by the reviewers' replies."""
        said = prose(thread.remarks[0].body)
        replies = (prose(r.body) for r in thread.remarks[1:] if r.trusted and r.author != thread.pr_author)
        reasoned = islice((reply for reply in replies if len(reply) > _SHORTEST_REPLY), _MOST_REPLIES)
        return [
            self._score(said),
            self._score(said[-_ENDING:]) if len(said) > _READ_WHOLE else _TYPICAL,
            max(map(self._score, reasoned), default=_TYPICAL),
        ]

    def _score(self, text: str) -> float:
        """Remarks are read singly, so the embedder's cache answers for the old ones when a reply arrives."""
        return float(self._embedder.embed(text, MAX_TOKENS) @ self._head)


def _corrected_model(weights: str | bytes, corrections: Arrays) -> bytes:
    import onnx

    model = onnx.load(weights) if isinstance(weights, str) else onnx.load_from_string(weights)
    biases = [t for t in model.graph.initializer if t.name == f"{_BASE_LAYER}.bias"]
    if [crc32(onnx.numpy_helper.to_array(bias).tobytes()) for bias in biases] != [_BASE_CHECKSUM]:
        raise OtherModelError
    _graft(model.graph, corrections)
    return bytes(model.SerializeToString())


def _graft(graph: "GraphProto", corrections: Arrays) -> None:
    """Add `input @ down @ up` to each linear layer. Merged into its 8-bit weights, most would round away."""
    from onnx import helper, numpy_helper

    makers = {output: node for node in graph.node for output in node.output}
    for node in list(graph.node):
        layer = node.input[0].removesuffix(".bias") if node.op_type == "Add" else ""
        down, up = f"{layer}.down", f"{layer}.up"
        if down not in corrections:
            continue
        graph.initializer.extend(
            numpy_helper.from_array(corrections[n].astype(np.float32), n) for n in (down, up)
        )
        source, result = _before_quantising(node.input[1], makers), node.output[0]
        node.output[0] = f"{layer}.plain"
        graph.node.extend(
            [
                helper.make_node("MatMul", [source, down], [f"{layer}.narrow"]),
                helper.make_node("MatMul", [f"{layer}.narrow", up], [f"{layer}.correction"]),
                helper.make_node("Add", [f"{layer}.plain", f"{layer}.correction"], [result]),
            ]
        )


def _before_quantising(value: str, makers: Mapping[str, "NodeProto"]) -> str:
    while (maker := makers[value]).op_type != "DynamicQuantizeLinear":
        value = maker.input[0]
    return str(maker.input[0])
