"""Questions whose right answers are known, with the ranker's signals for each shortlisted lesson."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from okl.engine.briefing.index import Index
from okl.engine.briefing.model import Floats, Model
from okl.engine.briefing.query_features import Probe, change_probe, task_probe
from okl.engine.briefing.question import passages_of
from okl.engine.briefing.relevance import grounds_of
from okl.engine.briefing.signals import measure
from okl.engine.lessons.values import Draft
from training.briefing.corpus import Repo, index_of


@dataclass
class Case:
    signals: Floats  # lesson by signal, in the order of the mix
    right: NDArray[np.bool_]
    grounds: dict[str, Floats | float]


def rule_cases(repo: Repo, model: Model) -> Iterator[Case]:
    """A reviewer's words, and the written rules."""
    index, labels = index_of([rule.as_lesson() for rule in repo.rules], model), [[r.id] for r in repo.rules]
    for thread in repo.threads:
        if thread.is_plain_remark:
            yield case_of(index, [task_probe(thread.remark, model)], "task", labels, thread.rules)


def thread_cases(repo: Repo, model: Model, others: Sequence[Draft] = ()) -> Iterator[Case]:
    """A later remark, or a rule's title for a short task, and the lessons of past threads."""
    index = index_of([*(thread.as_lesson() for thread in repo.past), *others], model)
    labels = [thread.rules for thread in repo.past] + [[]] * len(others)
    tasks = [(thread.remark, thread.rules) for thread in repo.later if thread.is_plain_remark]
    for task, rules in tasks + [(rule.title, [rule.id]) for rule in repo.rules]:
        yield case_of(index, [task_probe(task, model)], "task", labels, rules)


def change_cases(repo: Repo, model: Model) -> Iterator[Case]:
    """A later change, and the lessons of past threads."""
    index, labels = index_of([t.as_lesson() for t in repo.past], model), [t.rules for t in repo.past]
    for thread, file in repo.changes():
        if probes := [change_probe(path, lines, model) for path, lines in passages_of(file)]:
            yield case_of(index, probes, "change", labels, thread.rules)


def case_of(
    index: Index,
    probes: Sequence[Probe],
    kind: str,
    labels: Sequence[list[str]] = (),
    wanted: Sequence[str] = (),
) -> Case:
    """Each lesson is measured on the probe that it is most like under the present mix."""
    mix = index.model.mix[kind]
    measures = measure(index.matrix, probes, index.visible(), mix)
    best = np.sum(list(measures.weighed(mix).values()), axis=0).argmax(axis=0), np.arange(len(measures.rows))
    return Case(
        signals=np.array([measures.signals[name][best] for name in mix]).T,
        right=np.array([bool(labels) and not set(labels[row]).isdisjoint(wanted) for row in measures.rows]),
        grounds=grounds_of(probes[0], measures, len(index)) if kind == "task" else {},
    )


def fit_weights(cases: Sequence[Case], least: Sequence[float] = ()) -> Floats:
    """The weights under which a softmax over lessons favours the right ones."""
    cases = [case for case in cases if case.right.any()]
    sizes = np.array([len(case.right) for case in cases])
    starts, right = sizes.cumsum() - sizes, np.concatenate([case.right for case in cases])
    signals = np.concatenate([case.signals for case in cases])
    spread = signals.std(axis=0) + 1e-6
    signals = signals / spread

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = signals @ weights.astype(np.float32)
        odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
        total, wanted = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts) + 1e-12
        error = odds / total.repeat(sizes) - odds * right / wanted.repeat(sizes)
        value = np.log(total / wanted).mean(dtype=np.float64) + 1e-3 * weights @ weights
        return float(value), error @ signals / len(cases) + 2e-3 * weights

    bounds = [(low * each, None) for low, each in zip(least, spread, strict=True)] if least else None
    return (
        minimize(loss, np.zeros(len(spread)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6).x / spread
    )


def hit_rate(cases: Sequence[Case], weights: Floats, among: int) -> float:
    return float(np.mean([case.right[np.argsort(-case.signals @ weights)[:among]].any() for case in cases]))
