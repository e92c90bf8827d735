"""Cross-validate choosing and matching by repository, then train the chooser on everything."""

import argparse
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np
from msgspec import json
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from okl.engine.threads.advice import plain_advice, states_a_rule
from okl.engine.threads.chooser import SCALE_FILE, WEIGHTS_FILE, Choice, Scale, judge
from okl.engine.threads.chooser.features import SLOTS, features
from okl.engine.threads.chooser.stance import is_withdrawn
from okl.engine.threads.markdown import parse
from okl.engine.threads.matching import Point, compare, point_of
from okl.engine.threads.wording import word
from training.examples import FOLDS, Example, examples

# `keep` begins where this share of the lessons is kept: the target of 0.18, and a margin for other data.
KEPT_RECALL = 0.19
# `unsure` reaches down to threads with this chance of holding a lesson.
UNSURE_FROM = 0.4
_REGULARISATION = 0.5
Numbers = NDArray[np.float64]


def matrix_of(rows: list[Example]) -> sparse.csr_array:
    slots, values = zip(*(features(row.thread) for row in rows), strict=True)
    owners = np.repeat(np.arange(len(rows)), [len(each) for each in slots])
    return sparse.csr_array((np.concatenate(values), (owners, np.concatenate(slots))), (len(rows), SLOTS))


def fit_weights(rows: list[Example], matrix: sparse.csr_array) -> NDArray[np.float16]:
    """Logistic regression that lets rare slots, and slots that lean to one label, move more freely."""
    targets = np.array([row.target for row in rows])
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
    model = LogisticRegression(C=_REGULARISATION, tol=1e-5, max_iter=200).fit(
        sparse.vstack([inputs, inputs]).tocsr(), np.repeat([1, 0], len(rows)), np.r_[targets, 1 - targets]
    )
    return (model.coef_[0, :SLOTS] * freedom).astype(np.float16)


def held_out_scores(rows: list[Example], matrix: sparse.csr_array) -> Numbers:
    """Each thread's score from a model that saw nothing of its repository."""
    scores, folds = np.zeros(len(rows)), np.array([row.fold for row in rows])
    for fold in range(FOLDS):
        known = [row for row in rows if row.fold != fold]
        scores[folds == fold] = matrix[folds == fold] @ fit_weights(known, matrix[folds != fold]).astype(
            float
        )
    return scores


def fit_scale(rows: list[Example], scores: Numbers) -> Scale:
    labels = np.array([row.target for row in rows])
    model = LogisticRegression().fit(scores[:, None], labels)
    rules = [
        any(map(states_a_rule, plain_advice(parse(row.thread.remarks[0].body).sentences))) for row in rows
    ]
    slope, offset, rule = (round(x.item(), 3) for x in (model.coef_, model.intercept_, labels[rules].mean()))
    scale = Scale(slope, offset, rule, keep_from=1, unsure_from=UNSURE_FROM)
    choices = _choices(rows, scores, scale)
    found = sorted(c.confidence for c, label in zip(choices, labels, strict=True) if label and c.plain)
    return replace(scale, keep_from=round(found[-round(KEPT_RECALL * labels.sum())], 3))


def briefed(rows: list[Example], choices: list[Choice]) -> NDArray[np.bool_]:
    """As `okl.learn.threads.placement` decides, were each thread on a merged pull request of its own."""
    kept = np.array([choice.verdict == "keep" for choice in choices])
    under_key: dict[tuple[str, str], list[tuple[int, Point]]] = defaultdict(list)
    for index, (row, choice) in enumerate(zip(rows, choices, strict=True)):
        if choice.plain and (draft := word(row.thread)):
            for key in (point := point_of(draft)).keys:
                under_key[row.repo, key].append((index, point))
    for (one, ours), (other, theirs) in (
        pair for each in under_key.values() for pair in combinations(each, 2)
    ):
        verdicts = {choices[one].verdict, choices[other].verdict}
        if ("keep" in verdicts or verdicts == {"unsure"}) and compare(ours, theirs).relation == "same":
            kept[[one, other]] = True
    return kept


def _choices(rows: list[Example], scores: Numbers, scale: Scale) -> list[Choice]:
    return [
        Choice(0, "skip", plain=False) if is_withdrawn(row.thread) else judge(row.thread, score, scale)
        for row, score in zip(rows, scores, strict=True)
    ]


def report(rows: list[Example], scores: Numbers, scale: Scale) -> None:
    choices, labels = _choices(rows, scores, scale), np.array([row.target for row in rows])
    kept = briefed(rows, choices)
    waiting = np.array([choice.verdict == "unsure" for choice in choices]) & ~kept
    for sample in ("all", "clustered", "unfiltered"):
        among = np.array([sample in ("all", row.sample) for row in rows])
        figures = (
            f"{name} {len(found)}: precision {found.mean():.3f}, recall {found.sum() / labels[among].sum():.3f}"
            for name, found in (("briefed", labels[among & kept]), ("waiting", labels[among & waiting]))
        )
        print(f"{sample:10}", "; ".join(figures))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds threads.jsonl.gz, ranking.jsonl.gz and history/")
    parser.add_argument("--write", action="store_true", help="replace the weights in the package")
    arguments = parser.parse_args()
    rows = examples(arguments.data)
    matrix = matrix_of(rows)
    given = [row for row in rows if row.sample]
    scores = held_out_scores(rows, matrix)[[bool(row.sample) for row in rows]]
    scale = fit_scale(given, scores)
    report(given, scores, scale)
    if arguments.write:
        np.savez_compressed(WEIGHTS_FILE, slots=fit_weights(rows, matrix))
        SCALE_FILE.write_bytes(json.format(json.encode(scale)) + b"\n")


if __name__ == "__main__":
    main()
