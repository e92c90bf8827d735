"""Train the word vectors: `python -m training.briefing.vectors DATA WORK`.

Writes the shipped vectors, and into WORK one set per fold that has never seen that fold's repositories.
"""

import sys
from pathlib import Path

import numpy as np

from okl.engine.briefing.model import VECTORS_FILE, Model
from training.briefing.corpus import FOLDS, fold_file, read_repos, split
from training.briefing.distil import Teacher, distil
from training.briefing.refine import refine


def save(model: Model, file: Path) -> None:
    scales = np.abs(model.vectors).max(axis=1, keepdims=True) / 127 + np.float32(1e-12)
    np.savez_compressed(
        file,
        vocabulary=np.frombuffer("\n".join(model.rows).encode(), np.uint8),
        vectors=np.round(model.vectors / scales).astype(np.int8),
        scales=scales,
        prose_rarity=model.prose_rarity,
        code_rarity=model.code_rarity,
    )


def main(data: Path, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    repos, teacher = read_repos(data), Teacher(work / "teacher.npz")
    parts = {VECTORS_FILE: repos} | {fold_file(work, fold): split(repos, fold)[0] for fold in range(FOLDS)}
    for file, part in parts.items():
        save(refine(distil(part, teacher), part), file)
        print(f"Wrote {file}", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
