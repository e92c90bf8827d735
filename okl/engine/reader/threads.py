"""A review thread as a reader sees it. Logins are left out: it has no need of them."""

import hashlib
import re
from typing import Literal

import msgspec
from msgspec import Struct

from okl.engine.threads.markdown import FencedBlock, parse

# Reviewers and maintainers are trusted. A maintainer here is the pull request's own, trusted author.
Role = Literal["reviewer", "maintainer", "author", "outsider"]

_LONGEST_OPENING, _LONGEST_REPLY = 1200, 500
_FIRST_COMMENTS, _LAST_COMMENTS = 3, 4
_LINES_OF_CONTEXT, _MOST_LINES, _LONGEST_LINE = 3, 14, 140

# Spelled out, so that a reader sees what it asks for, and has something to quote.
_EMPTY_SUGGESTION, _DELETION = (
    re.compile(r"```suggestion\s*+```"),
    "(Suggests deleting the lines commented on.)",
)


class Said(Struct, frozen=True):
    id: int
    role: Role
    text: str
    # A trusted person wrote it, or saw these very words when they replied.
    may_teach: bool

    @property
    def trusted(self) -> bool:
        return self.role in ("reviewer", "maintainer")


class ShownThread(Struct, frozen=True):
    pr: int
    path: str
    code: str
    comments: tuple[Said, ...]

    @property
    def digest(self) -> str:
        return hashlib.blake2b(msgspec.msgpack.encode(self), digest_size=12).hexdigest()

    @property
    def teaching_text(self) -> str:
        return "\n".join(each.text for each in self.comments if each.may_teach)

    @property
    def whole_text(self) -> str:
        return "\n".join([self.path, self.code, *(each.text for each in self.comments)])

    def as_data(self) -> dict[str, object]:
        place = {"file": self.path, "code": self.code} if self.path else {}
        return {"pr": self.pr, **place, "comments": [{each.role: each.text} for each in self.comments]}


def shown_thread(
    pr: int, path: str, hunk: str, anchored_lines: int, comments: list[Said]
) -> ShownThread | None:
    """None unless a trusted person reviews or answers someone. A long thread keeps its start and its end."""
    comments = comments[:_FIRST_COMMENTS] + comments[_FIRST_COMMENTS:][-_LAST_COMMENTS:]
    roles = {each.role for each in comments}
    if "reviewer" not in roles and not roles > {"maintainer"}:
        return None
    lines = [line for line in hunk.split("\n") if not line.startswith(("@@", "\\"))]
    shown = lines[-min(anchored_lines + _LINES_OF_CONTEXT, _MOST_LINES) :]
    clipped = [
        msgspec.structs.replace(
            each,
            text=clip(
                _EMPTY_SUGGESTION.sub(_DELETION, each.text), _LONGEST_REPLY if turn else _LONGEST_OPENING
            ),
        )
        for turn, each in enumerate(comments)
    ]
    return ShownThread(pr, path, "\n".join(clip(line, _LONGEST_LINE) for line in shown), tuple(clipped))


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def own_words(text: str) -> str:
    """Without what the writer quotes, since quoting is not endorsing."""
    if not re.search(r"^\W*>", text, re.MULTILINE):
        return text
    return "\n".join(
        f"{part.info}\n{part.code}" if isinstance(part, FencedBlock) else " ".join(s.text for s in part)
        for part in parse(text).parts
    )
