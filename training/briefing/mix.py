"""Fit the mix of signals and the bars: `python -m training.briefing.mix DATA WORK`.

Run `training.briefing.vectors` first. Signals are measured with vectors that never saw the repository,
or meaning would be trusted more than it deserves.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from okl.engine.briefing.model import MIX_FILE, Floats, Model
from okl.engine.briefing.query_features import task_probe
from okl.engine.lessons.values import Draft
from training.briefing import cases
from training.briefing.cases import Case, fit_weights
from training.briefing.corpus import Repo, held_out, index_of, one_projects_threads, read_repos

IDLE_PROMPTS = Path(__file__).with_name("idle_prompts.txt").read_text().splitlines()
_NEED_AN_EXAMPLE = ("file type", "test or source", "path", "syntax", "code meaning")
_PRICE_OF_NO_EXAMPLE = 1.0
# The data has few tasks that name a lesson's code and few outright repeats of it, yet those must be found.
_LEAST = {"words in its code": 1.5, "code": 1.0, "repeats its code": 5.0}
# What a mistake costs in each group. Missing a rule that a long remark plainly asks for costs the most.
_IMPORTANCE = {
    "rules": 20,
    "threads": 1,
    "among many": 1,
    "alone": 1,
    "idle, one lesson": 2,
    "idle, few": 3,
    "idle, many": 6,
}


def idle_cases(lessons: list[Draft], model: Model) -> list[Case]:
    index = index_of(lessons, model)
    probes = [task_probe(prompt, model) for prompt in IDLE_PROMPTS]
    return [cases.case_of(index, [probe], "task") for probe in probes if probe.vector.any()]


def lone_cases(lessons: list[Draft], tasks: list[str], model: Model) -> list[Case]:
    """Each task, in a store that holds only its lesson."""
    return [
        cases.case_of(index_of([lesson], model), [task_probe(task, model)], "task", [["it"]], ["it"])
        for lesson, task in zip(lessons, tasks, strict=True)
    ]


def fit_margin(groups: dict[str, list[Case]], weights: Floats) -> dict[str, float]:
    """Tell a right first lesson from the first lesson for an idle prompt."""
    inputs, relevant, importance = [], [], []
    for name, group in groups.items():
        is_idle = name.startswith("idle")
        firsts = [(case, int(np.argmax(case.signals @ weights))) for case in group]
        rows = [
            [value[0, first] if np.ndim(value) else value for value in case.grounds.values()]
            for case, first in firsts
            if is_idle or case.right[first]
        ]
        inputs += rows
        relevant += [not is_idle] * len(rows)
        importance += [1000 * _IMPORTANCE[name] / len(rows)] * len(rows)
    fitted = LogisticRegression(C=10, fit_intercept=False, solver="newton-cholesky")
    fitted.fit(inputs, relevant, importance)
    for name, group in groups.items():
        passed = [
            np.max(sum(w * g for w, g in zip(fitted.coef_[0], c.grounds.values(), strict=True))) >= 0
            for c in group
        ]
        print(f"{name}: {np.mean(passed):.3f} get a briefing")
    return dict(zip(groups["rules"][0].grounds, fitted.coef_[0], strict=True))


def _least(names: list[str]) -> list[float]:
    return [_LEAST.get(name, -np.inf) for name in names]


def fit_change(changes: list[Case], names: list[str]) -> dict[str, float]:
    weights = fit_weights(changes, _least(names))
    mix = dict(zip(names, weights, strict=True))
    # A lesson with no example starts nearly level with a typical one whose example is of the same type.
    signals = np.concatenate([case.signals for case in changes])
    typical = signals[signals[:, names.index("file type")] > 0.9].mean(axis=0) * weights
    mix["no example"] = sum(typical[names.index(name)] for name in _NEED_AN_EXAMPLE) - _PRICE_OF_NO_EXAMPLE
    return mix


def task_groups(repos: list[tuple[Repo, Model]], large: list[Draft]) -> dict[str, list[Case]]:
    groups = defaultdict(list)
    groups["rules"] = [case for each in repos for case in cases.rule_cases(*each)]
    groups["threads"] = [case for each in repos[::8] for case in cases.thread_cases(*each)]
    for repo, model in repos[::14]:
        past, titles = [thread.as_lesson() for thread in repo.past], {r.id: r.title for r in repo.rules}
        groups["alone"] += lone_cases(past, [titles[thread.rules[0]] for thread in repo.past], model)
        groups["idle, one lesson"] += idle_cases(past[:1], model)
        groups["idle, few"] += idle_cases(past, model) + idle_cases(
            [r.as_lesson() for r in repo.rules], model
        )
    for repo, model in repos[::27]:
        groups["among many"] += cases.thread_cases(repo, model, large)
        groups["idle, many"] += idle_cases(large, model)
    return groups


def main(data: Path, work: Path) -> None:
    repos = list(held_out(read_repos(data), work))
    names = {kind: list(signals) for kind, signals in repos[0][1].mix.items()}
    groups = task_groups(repos, one_projects_threads(data))
    task = fit_weights(groups["rules"] + groups["threads"], _least(names["task"]))
    changes = [case for each in repos for case in cases.change_cases(*each)]
    mix = {
        "task": dict(zip(names["task"], task, strict=True)),
        "task margin": fit_margin(groups, task),
        "change": fit_change(changes, names["change"]),
    }
    rounded = {kind: {name: round(float(w), 2) for name, w in each.items()} for kind, each in mix.items()}
    MIX_FILE.write_text(json.dumps(rounded, indent=2) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
