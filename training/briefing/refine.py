"""Move the word vectors so that code lies near the comments it draws, and comments near their rules."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from okl.base.text.words import words
from okl.engine.briefing import term_vectors
from okl.engine.briefing.features import text_bag
from okl.engine.briefing.model import Floats, Model
from training.briefing.corpus import Repo
from training.briefing.distil import as_matrix

_EPOCHS, _RATE, _PULL_BACK, _DROPOUT, _SHARPNESS = 12, 0.002, 0.002, 0.3, 4.0
# The ranker has other signals for these, so the vectors need not learn them.
_SAME_ENDING, _SAME_PULL_REQUEST = 4.0, -30.0


@dataclass
class _Batch:
    remarks: sparse.csr_array
    code: sparse.csr_array
    rules: sparse.csr_array
    raises: Floats  # thread by rule
    same_ending: Floats
    same_pull: Floats


class _Embedded:
    """Unit vectors of some texts, which collect a gradient and hand it back to the words."""

    def __init__(self, inputs: sparse.csr_array, vectors: Floats, random: np.random.Generator) -> None:
        self._inputs = inputs.copy()
        self._inputs.data *= random.random(inputs.nnz) >= _DROPOUT
        summed = self._inputs @ vectors
        self._length = np.linalg.norm(summed, axis=1, keepdims=True) + 1e-3
        self.unit = summed / self._length
        self.gradient = np.zeros_like(summed)

    def attract(self, other: "_Embedded", wanted: Floats, head_start: Floats | int, weight: float) -> None:
        logits = _SHARPNESS * self.unit @ other.unit.T + head_start
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        right = (odds * wanted).sum(axis=1, keepdims=True)
        error = (odds / odds.sum(axis=1, keepdims=True) - odds * wanted / (right + 1e-20)) * (right > 1e-9)
        error = (error * weight * _SHARPNESS / 100).astype(np.float32)
        self.gradient += error @ other.unit
        other.gradient += error.T @ self.unit

    def word_gradient(self) -> Floats:
        along = (self.gradient * self.unit).sum(axis=1, keepdims=True)
        return self._inputs.T @ ((self.gradient - self.unit * along) / self._length)


def refine(model: Model, repos: list[Repo]) -> Model:
    batches = [_batch(repo, model) for repo in repos]
    random = np.random.default_rng(0)
    vectors, momentum, energy = model.vectors.copy(), np.zeros_like(model.vectors), 0.0
    order = [i for _ in range(_EPOCHS) for i in random.permutation(len(batches))]
    for step, i in enumerate(order, 1):
        gradient = _gradient(batches[i], vectors, random)
        momentum += 0.2 * (gradient - momentum)
        energy = 0.99 * energy + 0.01 * (gradient * gradient).mean(axis=1, keepdims=True)
        vectors -= momentum * (_RATE / (np.sqrt(energy / (1 - 0.99**step)) + 0.01))
        vectors += _PULL_BACK * (model.vectors - vectors)
    return replace(model, vectors=vectors)


def _gradient(batch: _Batch, vectors: Floats, random: np.random.Generator) -> Floats:
    remarks, code, rules = (_Embedded(x, vectors, random) for x in (batch.remarks, batch.code, batch.rules))
    same_point = batch.raises @ batch.raises.T > 0
    among_threads = _SAME_ENDING * batch.same_ending + _SAME_PULL_REQUEST * batch.same_pull
    among_rules = _SAME_ENDING * (batch.same_ending @ batch.raises > 0)
    remarks.attract(rules, batch.raises, 0, 2)
    remarks.attract(remarks, same_point, among_threads, 1)
    code.attract(rules, batch.raises, among_rules, 2)
    code.attract(remarks, same_point, among_threads, 2)
    code.attract(remarks, np.eye(len(same_point), dtype=np.float32), _SAME_ENDING * batch.same_ending, 0.5)
    code.attract(code, same_point, among_threads, 1)
    return remarks.word_gradient() + code.word_gradient() + rules.word_gradient()


def _batch(repo: Repo, model: Model) -> _Batch:
    threads = repo.threads
    endings, pulls = (
        np.array([term_vectors.ending_of(t.path) for t in threads]),
        np.array([t.pr for t in threads]),
    )
    code = [
        [term_vectors.bag_of(c, model, model.code_rarity) for c in term_vectors.code_counts(t.hunk)]
        for t in threads
    ]
    return _Batch(
        remarks=as_matrix(
            [[term_vectors.prose_bag(words(thread.remark), model)] for thread in threads], model
        ),
        code=as_matrix(code, model),
        rules=as_matrix([[text_bag(rule.title, rule.body, model)] for rule in repo.rules], model),
        raises=np.array([[rule.id in t.rules for rule in repo.rules] for t in threads], np.float32),
        same_ending=(endings[:, None] == endings).astype(np.float32),
        same_pull=(pulls[:, None] == pulls).astype(np.float32),
    )
