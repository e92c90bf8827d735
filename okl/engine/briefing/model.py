"""The ranker's learned numbers: a vector and two rarities per word, and the mix of signals.

`training/briefing` writes both files. Neither format can carry code.
"""

import json
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

VECTORS_FILE = Path(__file__).with_name("vectors.npz")
MIX_FILE = Path(__file__).with_name("mix.json")
DIMENSIONS = 128
# Raise it when a lesson's entry or features are made differently, so that stored ones are passed over.
_EDITION = 3

Floats = NDArray[np.float32]
Hashes = NDArray[np.uint32]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Model:
    """Row 0 of each array stands for every word outside the vocabulary."""

    rows: dict[str, int]
    vectors: Floats
    prose_rarity: Floats
    code_rarity: Floats
    mix: dict[str, dict[str, float]]
    version: int = 0


@cache
def load_model(vectors_file: Path = VECTORS_FILE) -> Model:
    with np.load(vectors_file, allow_pickle=False) as stored:
        vocabulary = stored["vocabulary"].tobytes().decode().split("\n")
        return Model(
            rows={word: row for row, word in enumerate(vocabulary, 1)},
            vectors=stored["vectors"] * stored["scales"],
            prose_rarity=stored["prose_rarity"],
            code_rarity=stored["code_rarity"],
            mix=json.loads(MIX_FILE.read_bytes()),
            version=zlib.crc32(stored["scales"].tobytes(), _EDITION),
        )
