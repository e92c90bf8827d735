"""What reading a file yields, and what an import reports."""

from msgspec import Struct

from okl.engine.lessons.values import Draft, Retirement

LARGEST_IMPORT = 128 * 1024 * 1024
LARGEST_RULE_FILE = 1024 * 1024
MOST_LESSONS = 50_000


class File(Struct):
    """`name` is its path in the repository, which decides a nested rule file's scope."""

    name: str
    content: str


class Incoming(Struct, kw_only=True):
    draft: Draft
    place: str  # such as "line 12"
    # Its name within its file, for the three fields below.
    ref: str | None = None
    retirement: Retirement | None = None
    replaced_by: str | None = None
    links: list[tuple[str, str]] = []


class ParsedFile(Struct):
    lessons: list[Incoming]
    notes: list[str] = []


class Previewed(Struct):
    file: str
    title: str
    body: str
    paths: list[str]
    new: bool


class ImportReport(Struct):
    lessons: list[Previewed]
    new: int
    known: int
    notes: list[str]
    applied: bool
