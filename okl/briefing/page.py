"""Join cards into a briefing. Hooks import this, so it imports nothing heavy."""

from collections.abc import Sequence

HEADING = "## What this project's reviews have established"


def page(cards: Sequence[str], notices: Sequence[str] = ()) -> str:
    """Empty when there is nothing to say."""
    parts = [HEADING, *cards] if cards else []
    return "\n\n".join([*parts, *(f"Note from okl: {notice}" for notice in notices)])


def marked(card: str, note: str) -> str:
    return f"{card}\nCaution: {note}"
