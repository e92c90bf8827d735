"""Everything that okl keeps of a log."""

from typing import IO

from msgspec import Struct

from okl.base.text.sanitise import clean_code
from okl.base.text.secrets import secrets_in, without
from okl.engine.ci.causes import causes_of
from okl.engine.ci.excerpt import choose
from okl.engine.ci.fingerprint import from_causes
from okl.engine.ci.scan import worth_reading
from okl.engine.ci.steps import steps_of, suspects

_WIDEST = 400
_MOST_CAUSES = 8
_LONGEST_SCRIPT = 6


class ExcerptLine(Struct, frozen=True):
    line: int
    text: str


class Explanation(Struct, frozen=True):
    """Redacted. `command` is what the failed step ran, where the log shows it and it is short."""

    excerpt: list[ExcerptLine]
    fingerprint: str
    causes: list[str]
    command: str
    abridged: bool = False  # parts of a long log were passed over


def explain(log: IO[bytes]) -> Explanation:
    blocks = worth_reading(log)
    steps = steps_of(blocks)
    failed = suspects(steps)
    causes = [cause for step in failed for cause in causes_of(step)]
    script = failed[0].script if len(failed[0].script) <= _LONGEST_SCRIPT else []
    chosen = choose(steps, failed)
    # A secret is often named in one line, such as a test's source, and bare in the next.
    known = secrets_in("\n".join([*(line.text for line in chosen), *causes[:_MOST_CAUSES]]))
    return Explanation(
        excerpt=[ExcerptLine(number, _shown(text, known)) for _, number, text in chosen],
        fingerprint=from_causes(causes),
        causes=[_shown(cause, known) for cause in causes[:_MOST_CAUSES]],
        command="\n".join(_shown(line.text, known) for line in script),
        abridged=any(block.place != place for place, block in enumerate(blocks)),
    )


def _shown(text: str, known: set[str]) -> str:
    """Redacts first, because half a secret is no longer recognised."""
    text = without(known, clean_code(text))
    return text if len(text) <= _WIDEST else f"{text[: _WIDEST - 103]} … {text[-100:]}"
