"""How well the ranker does on repositories that its word vectors never saw, and what each signal adds.

    python -m training.briefing.vectors DATA WORK
    python -m benchmarks.ranking DATA WORK [--ablations]

The twenty or so numbers of the mix are fitted on all repositories. The ablations refit them by fold.
"""

import argparse
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from okl.engine.briefing.compose import choose
from okl.engine.briefing.index import Index
from okl.engine.briefing.model import Model, load_model
from okl.engine.briefing.question import read_query
from okl.engine.briefing.values import Query
from training.briefing import cases
from training.briefing.corpus import (
    FOLDS,
    Repo,
    diff_of,
    held_out,
    index_of,
    one_projects_threads,
    read_repos,
)

Repos = list[tuple[Repo, Model]]
IDLE_PROMPTS = Path(__file__).with_name("idle_prompts.txt").read_text().splitlines()


def ranked(index: Index, query: Query) -> list[int]:
    lessons = choose(index, read_query(replace(query, limit=5), index.model))
    return [int(lesson.id.removeprefix("L-")) for lesson in lessons]


def foresight(repo: Repo, model: Model) -> Iterator[list[bool]]:
    index = index_of([thread.as_lesson() for thread in repo.past], model)
    for later, file in repo.changes():
        yield [
            bool({*repo.past[row].rules} & {*later.rules}) for row in ranked(index, Query(diff=diff_of(file)))
        ]


def words(repo: Repo, model: Model) -> Iterator[list[bool]]:
    index = index_of([rule.as_lesson() for rule in repo.rules], model)
    for thread in repo.threads:
        if thread.is_plain_remark:
            yield [repo.rules[row].id in thread.rules for row in ranked(index, Query(task=thread.remark))]


def short_tasks(repo: Repo, model: Model) -> Iterator[list[bool]]:
    """A rule's title, among the lessons of review threads."""
    index = index_of([thread.as_lesson() for thread in repo.past], model)
    for rule in repo.rules:
        if any(rule.id in thread.rules for thread in repo.past):
            yield [rule.id in repo.past[row].rules for row in ranked(index, Query(task=rule.title))]


def report(name: str, answers: Iterable[list[bool]]) -> None:
    found = list(answers)
    hits = ", ".join(f"hit@{k} {np.mean([any(each[:k]) for each in found]):.3f}" for k in (1, 3, 5))
    print(f"{name}: {hits}, silent {np.mean([not each for each in found]):.3f}, {len(found)} queries")


def ablate(repos: Repos, kind: str, make: Callable[[Repo, Model], Iterable[cases.Case]]) -> None:
    """Without the bar and the marking down of repeats."""
    names = list(repos[0][1].mix[kind])
    size = -(-len(repos) // FOLDS)
    folds = [
        [case for each in repos[at : at + size] for case in make(*each)] for at in range(0, len(repos), size)
    ]
    for left_out in ["nothing", *names]:
        kept = np.array([name != left_out for name in names], np.float32)
        masked = [[cases.Case(case.signals * kept, case.right, {}) for case in fold] for fold in folds]
        hits = np.zeros(2)
        for fold in masked:
            weights = cases.fit_weights([case for other in masked if other is not fold for case in other])
            hits += [cases.hit_rate(fold, weights, among) * len(fold) for among in (1, 3)]
        print(
            f"{kind} without {left_out}:", "hit@1 {:.3f}, hit@3 {:.3f}".format(*hits / sum(map(len, folds)))
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--ablations", action="store_true")
    args = parser.parse_args()
    repos = list(held_out(read_repos(args.data), args.work))
    if args.ablations:
        ablate(repos, "change", cases.change_cases)
        ablate(repos, "task", cases.rule_cases)
        return
    for task in (foresight, words, short_tasks):
        report(task.__name__, (answer for each in repos for answer in task(*each)))
    large = index_of(one_projects_threads(args.data), load_model())
    silent = np.mean([not ranked(large, Query(task=prompt)) for prompt in IDLE_PROMPTS])
    print(f"idle prompts among {len(large)} lessons: silent {silent:.3f}, {len(IDLE_PROMPTS)} prompts")


if __name__ == "__main__":
    main()
