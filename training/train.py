"""Cross-validate the chooser by repository, then train it on everything and write its weights."""

import argparse
from pathlib import Path

import numpy as np
from msgspec import json
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from okl.engine.embedding import load_embedder
from okl.engine.threads.chooser import CORRECTIONS_FILE, SCALES_FILE, WORDS_FILE, Scale, judge, signals
from okl.engine.threads.chooser.features import SLOTS, features
from okl.engine.threads.chooser.text import prose
from okl.engine.threads.chooser.tuned import MAX_TOKENS, Arrays, TunedReader
from training.examples import FOLDS, Example, examples

TARGET_PRECISION, TARGET_RECALL = 0.62, 0.45
Numbers = NDArray[np.float64]


def fit_words(rows: list[Example]) -> Numbers:
    """Logistic regression that lets rare slots, and slots that lean to one label, move more freely."""
    matrix, targets = _matrix(rows), np.array([row.target for row in rows])
    present, base_rate = (matrix > 0).astype(np.float32), targets.mean()
    counts = present.sum(axis=0)
    rarity = np.log(len(rows) / (counts + 1)) + 1
    rate = (present.T @ targets + 10 * base_rate) / (counts + 10)
    lean = np.abs(np.log(rate / (1 - rate) * (1 - base_rate) / base_rate))
    freedom = rarity / np.average(rarity, weights=counts) * (0.7 + lean)
    # One extra column soaks up the difference in strictness between our labels and the given ones.
    ours = np.array([[row.sample is None] for row in rows], dtype=float)
    inputs = sparse.hstack([matrix @ sparse.diags_array(freedom), ours])
    # A soft target is a row that counts partly as a lesson and partly as none.
    model = LogisticRegression(C=0.7, tol=1e-3, max_iter=200).fit(
        sparse.vstack([inputs, inputs]).tocsr(), np.repeat([1, 0], len(rows)), np.r_[targets, 1 - targets]
    )
    return (model.coef_[0, :SLOTS] * freedom).astype(np.float16)


def _matrix(rows: list[Example]) -> sparse.csr_array:
    slots, values = zip(*(features(row.thread) for row in rows), strict=True)
    owners = np.repeat(np.arange(len(rows)), [len(each) for each in slots])
    return sparse.csr_array((np.concatenate(values), (owners, np.concatenate(slots))), (len(rows), SLOTS))


def fit_corrections(rows: list[Example], saved: Path) -> Arrays:
    if not saved.exists():
        from training.tuning import Tuned

        worded = [row for row in rows if prose(row.thread.remarks[0].body)]
        texts = [prose(row.thread.remarks[0].body) for row in worded]
        np.savez(saved, **Tuned(MAX_TOKENS).fit(texts, np.array([row.target for row in worded])).arrays())
    return dict(np.load(saved))


def cross_validate(rows: list[Example], cache: Path) -> tuple[list[Example], dict[str, Numbers]]:
    """Each given label's signals, with and without MiniLM, from models that saw nothing of its repository."""
    embedder = load_embedder()
    if embedder is None:
        raise SystemExit("Training needs the default embedding model.")
    tested, words, tuned = [], [], []
    for fold in range(FOLDS):
        known = [row for row in rows if row.fold != fold]
        held_out = [row for row in rows if row.fold == fold and row.sample]
        slot_weights = fit_words(known)
        reader = TunedReader(embedder, fit_corrections(known, cache / f"fold-{fold}.npz"))
        tested += held_out
        words += [signals(row.thread, slot_weights, None) for row in held_out]
        tuned += [signals(row.thread, slot_weights, reader) for row in held_out]
    return tested, {"words": np.array(words), "tuned": np.array(tuned)}


def fit_scale(rows: list[Example], scores: Numbers) -> Scale:
    """Calibrate, then keep as many as leave the same relative margin over both targets."""
    labels = np.array([row.target for row in rows])
    model = LogisticRegression().fit(scores, labels)
    blend, offset = model.coef_[0].round(3).tolist(), model.intercept_.round(3).item()
    confidences = _confidences(rows, scores, Scale(blend, offset, 0, 0))
    precision, recall = _curve(labels, confidences)
    kept = np.minimum(precision / TARGET_PRECISION, recall / TARGET_RECALL).argmax()
    return Scale(blend, offset, *np.sort(confidences)[::-1][[kept, kept * 3 // 2]].round(3).tolist())


def _confidences(rows: list[Example], scores: Numbers, scale: Scale) -> Numbers:
    return np.array(
        [judge(row.thread, found, scale).confidence for row, found in zip(rows, scores, strict=True)]
    )


def _curve(labels: Numbers, confidences: Numbers) -> tuple[Numbers, Numbers]:
    right = labels[np.argsort(-confidences, kind="stable")].cumsum()
    return right / np.arange(1, len(right) + 1), right / right[-1]


def report(rows: list[Example], scores: Numbers, scale: Scale) -> None:
    all_labels, all_confidences = np.array([row.target for row in rows]), _confidences(rows, scores, scale)
    for sample in ("all", "clustered", "unfiltered"):
        chosen = np.array([sample in ("all", row.sample) for row in rows])
        labels, confidences = all_labels[chosen], all_confidences[chosen]
        precision, recall = _curve(labels, confidences)
        kept = labels[confidences >= scale.keep_from]
        unsure = labels[(confidences >= scale.unsure_from) & (confidences < scale.keep_from)]
        print(
            f"  {sample:10} kept {len(kept)}: precision {kept.mean():.3f},"
            f" recall {kept.sum() / labels.sum():.3f};"
            f" unsure {len(unsure)}: precision {unsure.mean():.3f};"
            f" precision {precision[recall.searchsorted(0.45)]:.3f} at recall 0.45,"
            f" {precision[recall.searchsorted(0.75)]:.3f} at 0.75;"
            f" average {average_precision_score(labels, confidences):.3f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder with threads.jsonl.gz, ranking.jsonl.gz and history/"
    )
    parser.add_argument(
        "cache", type=Path, help="keeps the slow fine-tunes; empty it when they should change"
    )
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    rows = examples(arguments.data)
    tested, scores = cross_validate(rows, arguments.cache)
    scales = {name: fit_scale(tested, scores[name]) for name in scores}
    for name, scale in scales.items():
        print(name)
        report(tested, scores[name], scale)
    np.savez_compressed(CORRECTIONS_FILE, **fit_corrections(rows, arguments.cache / "all.npz"))
    np.savez_compressed(WORDS_FILE, slots=fit_words(rows))
    SCALES_FILE.write_bytes(json.format(json.encode(scales)) + b"\n")


if __name__ == "__main__":
    main()
