"""Join cards and lines into a briefing. Hooks import this, so it imports nothing heavy."""

from collections.abc import Iterable, Sequence

HEADING = "## What this project's reviews have established"
DRIFTED = "the files that it governs have changed since it was last verified."
CHARACTERS_PER_TOKEN = 4
_BULLET = "- "


def page(
    cards: Iterable[str], notices: Sequence[str] = (), checklist: Sequence[str] = (), about: str = ""
) -> str:
    """`cards` has each lesson's text, be it a whole card or a line. Empty when there is nothing to say."""
    texts = list(cards)
    parts = [HEADING, *(text for text in texts if not text.startswith(_BULLET))] if texts else []
    if lines := [text for text in texts if text.startswith(_BULLET)]:
        parts.append("\n".join([rules_heading(about), *lines]))
    if checklist:
        parts += [
            "## Checklist, written by a language model",
            "\n".join(f"- [ ] {step}" for step in checklist),
        ]
    return "\n\n".join([*parts, *(f"Note from okl: {notice}" for notice in notices)])


def rules_heading(about: str = "") -> str:
    return f"### Rules{about and f' for {about}'} (`okl show ID` has the reason and an example)"


def as_line(text: str) -> str:
    return f"{_BULLET}{text}"


def marked(card: str, note: str) -> str:
    return f"{card}\nCaution: {note}"
