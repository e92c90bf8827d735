"""What reading a file yields, and what an import reports."""

from typing import Literal

from msgspec import Struct

from okl.engine.lessons.values import Draft, Retirement
from okl.engine.reader.questions import Question

LARGEST_IMPORT = 128 * 1024 * 1024
LARGEST_RULE_FILE = 1024 * 1024
MOST_LESSONS = 50_000


class File(Struct):
    """`name` is its path in the repository, which decides a nested rule file's scope."""

    name: str
    content: str
    included: dict[str, str] = {}  # the files that it names with @, by their paths in the repository
    in_checkout: bool = False


class Incoming(Struct, kw_only=True):
    """A passage, row or node that may be a rule."""

    draft: Draft
    place: str  # such as "line 12"
    words: str = ""  # its own, where the title has more
    under: tuple[str, ...] = ()  # the headings and lead-ins above it
    doubt: str = ""  # why it takes a person or a reader to make it a lesson
    # Its name within its file, for the three fields below.
    ref: str | None = None
    retirement: Retirement | None = None
    replaced_by: str | None = None
    links: list[tuple[str, str]] = []


class LeftOut(Struct):
    place: str
    text: str
    why: str
    file: str = ""


class ParsedFile(Struct):
    lessons: list[Incoming]
    notes: list[str] = []
    left_out: list[LeftOut] = []
    is_worded: bool = False  # as lessons already, so that a reader has nothing to add


class Previewed(Struct, kw_only=True):
    """A row with a `key` can be ticked or unticked, and only a ticked row has its `change`."""

    file: str
    title: str
    body: str = ""
    paths: list[str] = []
    language: str | None = None
    new: bool = False
    change: Literal["new", "edited", "confirmed", "same", "retired"]
    lesson: str | None = None
    place: str = ""
    key: str = ""
    ticked: bool = True
    why: str = ""


class Choices(Struct, kw_only=True):
    """What a preview settled. Sent back with `apply`, they make the import store what it showed."""

    ticks: dict[str, bool] = {}  # by a row's key
    answers: dict[str, str] = {}  # a reader's, by a question's key
    # Who answers the remaining questions: the server's own reader if it has one, the caller, or nobody.
    reader: Literal["server", "caller", "none"] = "server"
    # These are all the rule files of a checkout, so one that was imported from it before has been deleted.
    whole_checkout: bool = False


class ImportReport(Struct, kw_only=True):
    """`lessons` are the ticked rows, and `unticked` the others. `left_out` cannot be ticked."""

    lessons: list[Previewed]
    new: int
    known: int
    changed: int
    notes: list[str]
    applied: bool
    unticked: list[Previewed]
    left_out: list[LeftOut]
    questions: dict[str, Question]
    answers: dict[str, str]
