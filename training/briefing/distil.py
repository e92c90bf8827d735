"""Choose a vocabulary, and give each word a vector such that their sum imitates MiniLM's sentence vector."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse

from okl.base.text.words import words
from okl.engine.briefing import term_vectors
from okl.engine.briefing.model import DIMENSIONS, Floats, Model
from okl.engine.briefing.term_vectors import Bag
from training.briefing import minilm
from training.briefing.corpus import Repo

# A word must be used in several repositories, which keeps people's and projects' names out.
_LEAST_REPOS, _LEAST_REPOS_FOR_SYNTAX = 3, 12
_SPELLING = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


class Teacher:
    """MiniLM, with its answers kept in a file between runs."""

    def __init__(self, cache: Path) -> None:
        self._cache, self._known = cache, {}
        if cache.exists():
            with np.load(cache) as stored:
                self._known = dict(zip(stored["keys"].tolist(), stored["vectors"], strict=True))

    def embed(self, texts: Sequence[str]) -> Floats:
        keys = [
            len(text) << 32 | key
            for text, key in zip(texts, term_vectors.hashed(texts).tolist(), strict=True)
        ]
        if missing := {key: text for key, text in zip(keys, texts, strict=True) if key not in self._known}:
            self._known |= {key: minilm.embed(text) for key, text in missing.items()}
            np.savez(self._cache, keys=list(self._known), vectors=list(self._known.values()))
        return np.array([self._known[key] for key in keys])


def distil(repos: list[Repo], teacher: Teacher) -> Model:
    model, spellings = _vocabulary(repos)
    texts = [text for repo in repos for text in _paragraphs(repo)]
    inputs = as_matrix([[term_vectors.prose_bag(words(text), model)] for text in texts], model)
    targets = teacher.embed(texts)
    targets -= targets.mean(axis=0)
    axes = np.linalg.eigh(targets.T @ targets).eigenvectors[:, -DIMENSIONS:]
    targets = targets @ axes

    alone = teacher.embed(list(spellings.values()))
    alone -= alone.mean(axis=0)
    start = np.zeros_like(model.vectors)
    start[[model.rows[word] for word in spellings]] = alone / np.linalg.norm(alone, axis=1)[:, None] @ axes
    guess = inputs @ start
    start *= (guess * targets).sum() / (guess * guess).sum()
    return replace(model, vectors=start + _ridge(inputs, targets - inputs @ start))


def as_matrix(texts: Sequence[Sequence[Bag]], model: Model) -> sparse.csr_array:
    """A unit-length row per text, which gives the text's embedding when multiplied by the vectors."""
    columns = [np.concatenate([bag.rows for bag in text]) for text in texts]
    weights = [np.concatenate([bag.counts * bag.rarity * (bag.rows > 0) for bag in text]) for text in texts]
    values = np.concatenate([each / (np.linalg.norm(each) + 1e-9) for each in weights], dtype=np.float32)
    starts = np.cumsum([0, *map(len, columns)])
    return sparse.csr_array((values, np.concatenate(columns), starts), (len(texts), len(model.vectors)))


def _vocabulary(repos: list[Repo]) -> tuple[Model, dict[str, str]]:
    prose, code, spread = [], [], Counter[str]()
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for repo in repos:
        texts = [rule.body for rule in repo.rules] + [c.body for t in repo.threads for c in t.comments[:2]]
        said = [set(words(text)) for text in texts]
        shown = [set(words(t.path)).union(*term_vectors.code_counts(t.hunk)) for t in repo.threads]
        prose, code = prose + said, code + shown
        spread.update(set().union(*said, *shown))
        everything = " ".join(texts + [line for thread in repo.threads for line in thread.lines])
        for spelling in sorted(set(_SPELLING.findall(everything))):
            for word in words(spelling):
                spellings[word][spelling.lower()] += 1
    spelt = sorted(word for word in spellings if spread[word] >= _LEAST_REPOS)
    syntax = sorted(mark for mark, n in spread.items() if mark[0] == "~" and n >= _LEAST_REPOS_FOR_SYNTAX)
    vocabulary = ["", *spelt, *syntax]
    model = Model(
        rows={word: row for row, word in enumerate(vocabulary) if word},
        vectors=np.zeros((len(vocabulary), DIMENSIONS), np.float32),
        prose_rarity=_rarity(vocabulary, prose),
        code_rarity=_rarity(vocabulary, code) + np.float32(0.5),
        mix={},
    )
    return model, {word: spellings[word].most_common(1)[0][0] for word in spelt}


def _rarity(vocabulary: list[str], texts: list[set[str]]) -> Floats:
    holders = Counter(word for text in texts for word in text)
    return np.log([(len(texts) + 4) / (holders[word] + 3) for word in vocabulary]).astype(np.float32)


def _paragraphs(repo: Repo) -> Iterable[str]:
    yield from (thread.comments[0].body for thread in repo.threads)
    yield from (c.body for thread in repo.threads for c in thread.comments[1:2] if len(c.body) > 40)
    for rule in repo.rules:
        paragraphs = re.sub(r"```.*?```", "\n\n", rule.body, flags=re.DOTALL).split("\n\n")
        yield from [rule.title, *[text for text in paragraphs if len(text) > 40][:5]]


def _ridge(inputs: sparse.csr_array, targets: Floats) -> Floats:
    """Ridge regression by conjugate gradients, for all columns of the targets at once."""
    residual = inputs.T @ targets
    solution, direction = np.zeros_like(residual), residual.copy()
    for _ in range(25):
        turned = inputs.T @ (inputs @ direction) + direction
        before = (residual * residual).sum(axis=0)
        step = before / (direction * turned).sum(axis=0)
        solution += step * direction
        residual = residual - step * turned
        direction = residual + (residual * residual).sum(axis=0) / before * direction
    return solution
