"""What a checkup is asked about, and what it finds in the repository."""

from hashlib import sha256
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from okl.base.fields import Number, RowId
from okl.engine.lessons.values import Quotation

Path = Annotated[str, Meta(max_length=4096)]
LONGEST_REMEDY = 300
Moves = Annotated[dict[Path, Annotated[list[Path], Meta(max_length=20)]], Meta(max_length=100)]


class Claim(Struct, frozen=True, kw_only=True):
    """A lesson, as far as a checkup needs it. `files` are those on which it was raised."""

    id: int
    title: str
    body: str = ""
    paths: tuple[str, ...] = ()
    language: str | None = None
    files: tuple[str, ...] = ()
    remedy: str = ""  # the code that its learned example recommends
    quoted: Quotation | None = None  # what its last check rests on


class Claims(Struct):
    claims: list[Claim]
    merges: list[str]  # some recent ones, by which a clone under another name is known


class Excerpt(Struct, frozen=True):
    kind: Literal["docs", "lint", "deprecation", "use"]
    file: Path
    line: Number
    lines: Annotated[tuple[Annotated[str, Meta(max_length=1000)], ...], Meta(max_length=30)]


class Dossier(Struct, frozen=True, kw_only=True):
    """What the repository holds about one lesson."""

    id: RowId
    revision: Annotated[str, Meta(max_length=64)]
    excerpts: Annotated[tuple[Excerpt, ...], Meta(max_length=50)] = ()
    # For each name that the lesson cites: how many files have it.
    uses: Annotated[dict[Path, Number], Meta(max_length=20)] = {}
    deprecated: Quotation | None = None  # the mark on a name that the lesson recommends
    quoted: Quotation | None = None  # where the claim's quotation is now, if it is still there
    moves: Moves = {}
    remedy: Annotated[str, Meta(max_length=2 * LONGEST_REMEDY)] = ""  # only if an excerpt bears on it

    @property
    def digest(self) -> str:
        """Lines that shift, and uses that come and go, are no reason to ask again."""
        texts = sorted((each.file, each.lines) for each in self.excerpts if each.kind != "use")
        unused = sorted(name for name, count in self.uses.items() if not count)
        return _digest([self.revision, self.remedy, texts, unused])


def words_revision(title: str, body: str) -> str:
    return _digest([title, body])


def remedy_digest(code: str) -> str:
    return _digest(code[:LONGEST_REMEDY])


def _digest(value: object) -> str:
    return sha256(msgspec.json.encode(value)).hexdigest()[:16]
