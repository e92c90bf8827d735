"""The ranking data: repositories with written rules, past review threads and later ones."""

import gzip
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from okl.base.diff import FileDiff, Hunk
from okl.engine.briefing.features import features_of
from okl.engine.briefing.index import Index
from okl.engine.briefing.model import Model, load_model
from okl.engine.briefing.values import Entry
from okl.engine.lessons.values import Draft, Example

FOLDS = 4
_MOST_LINES_AFTER = 12


class Rule(Struct):
    id: str
    title: str
    body: str

    def as_lesson(self) -> Draft:
        return Draft(title=self.title, body=self.body)


class Comment(Struct):
    body: str


class Thread(Struct):
    pr: int
    path: str
    lines: list[str]
    comments: list[Comment]
    rules: list[str]

    @property
    def remark(self) -> str:
        return self.comments[0].body[:4000]

    @property
    def is_plain_remark(self) -> bool:
        return "```" not in self.remark and 60 <= len(self.remark) <= 600

    @property
    def hunk(self) -> list[str]:
        kept = [line for line in self.lines if not line.startswith(("\\", "@@"))]
        return [line if line[:1] in ("+", "-", " ") else f" {line}" for line in kept]

    def as_lesson(self) -> Draft:
        before = "\n".join(line[1:] for line in self.hunk if line[0] != "-")
        title = " ".join(self.remark.split())[:120]
        return Draft(title=title, body=self.remark, example=Example(self.path, before))


class Repo(Struct):
    repo: str
    rules: list[Rule]
    past: list[Thread]
    later: list[Thread]

    @property
    def threads(self) -> list[Thread]:
        return self.past + self.later

    def changes(self) -> Iterator[tuple[Thread, FileDiff]]:
        """Each later thread, and a change that holds the code which it was said of."""
        for number, thread in enumerate(self.later):
            others = [
                each.hunk for each in self.later if each is not thread and _ending(each) == _ending(thread)
            ]
            yield thread, continued(thread.path, thread.hunk, others, number)


def continued(path: str, hunk: list[str], others: Sequence[list[str]], seed: int) -> FileDiff:
    """GitHub cuts a review's hunk at the commented line. A real change goes on, so other code follows here."""
    chance = random.Random(seed)
    after = chance.choice(others)[: chance.randint(0, _MOST_LINES_AFTER)] if others else []
    return FileDiff(path, [Hunk(1, 1, "", hunk + after)])


def diff_of(file: FileDiff) -> str:
    lines = file.hunks[0].lines
    old, new = (sum(line[0] != mark for line in lines) for mark in "+-")
    return "\n".join([f"--- a/{file.path}", f"+++ b/{file.path}", f"@@ -1,{old} +1,{new} @@", *lines, ""])


def _ending(thread: Thread) -> str:
    return Path(thread.path).suffix


def read_repos(data: Path) -> list[Repo]:
    with gzip.open(data / "ranking.jsonl.gz") as lines:
        return [msgspec.json.decode(line, type=Repo) for line in lines]


def split(repos: list[Repo], fold: int) -> tuple[list[Repo], list[Repo]]:
    """The repositories to train on, and those held out."""
    return [repo for i, repo in enumerate(repos) if i % FOLDS != fold], repos[fold::FOLDS]


def fold_file(work: Path, fold: int) -> Path:
    return work / f"vectors-without-fold-{fold}.npz"


def index_of(lessons: Sequence[Draft], model: Model) -> Index:
    """Row numbers follow the order given."""
    index = Index(model)
    index.put(
        [
            (
                Entry(**asdict(lesson), id=f"L-{number}", number=number, state="active"),
                features_of(lesson.title, lesson.body, [lesson.example] if lesson.example else [], model),
            )
            for number, lesson in enumerate(lessons)
        ]
    )
    return index


def held_out(repos: list[Repo], work: Path) -> Iterator[tuple[Repo, Model]]:
    """Each repository, with word vectors that were trained without it."""
    for fold in range(FOLDS):
        yield from ((repo, load_model(fold_file(work, fold))) for repo in split(repos, fold)[1])


def one_projects_threads(data: Path) -> list[Draft]:
    """The review threads of the project that has the most of them, to stand for a large store."""
    with gzip.open(data / "threads.jsonl.gz") as lines:
        rows = [row for row in map(msgspec.json.decode, lines) if row["label"] != "chatter"]
    [(project, _)] = Counter(row["repo"] for row in rows).most_common(1)
    return [
        Thread(
            0, row["path"], row["diff_hunk"].split("\n"), [Comment(row["comments"][0]["body"])], []
        ).as_lesson()
        for row in rows
        if row["repo"] == project
    ]
