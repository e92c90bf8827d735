"""Join cards into a briefing. Hooks import this, so it imports nothing heavy."""

from collections.abc import Sequence

HEADING = "## What this project's reviews have established"
DRIFTED = "the files that it governs have changed since it was last verified."


def page(cards: Sequence[str], notices: Sequence[str] = (), checklist: Sequence[str] = ()) -> str:
    """Empty when there is nothing to say."""
    parts = [HEADING, *cards] if cards else []
    if checklist:
        parts += [
            "## Checklist, written by a language model",
            "\n".join(f"- [ ] {step}" for step in checklist),
        ]
    return "\n\n".join([*parts, *(f"Note from okl: {notice}" for notice in notices)])


def marked(card: str, note: str) -> str:
    return f"{card}\nCaution: {note}"
