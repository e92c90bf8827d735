"""One prompt of a person's, with the little that a reader needs to understand it."""

from msgspec import Struct

from okl.base.text.sanitise import clean_prose

_LONGEST_PROMPT, _LONGEST_CONTEXT = 1200, 300
_MOST_FILES = 5


class Prompt(Struct, frozen=True, kw_only=True):
    """All but `text` are about the agent's work before it. `briefed` has the ids of the lessons that it had."""

    key: str  # the same wherever a transcript repeats it
    text: str
    agent_said: str = ""
    files: tuple[str, ...] = ()
    briefed: frozenset[str] = frozenset()


def as_shown(prompt: Prompt) -> Prompt:
    """Cleaned before it is cut, since half a secret is no longer recognised. A long prompt is mostly paste."""
    text, half = clean_prose(prompt.text), _LONGEST_PROMPT // 2
    return Prompt(
        key=prompt.key,
        text=text if len(text) <= _LONGEST_PROMPT else f"{text[:half]}\n…\n{text[-half:]}",
        agent_said=clean_prose(prompt.agent_said)[-_LONGEST_CONTEXT:],
        files=prompt.files[-_MOST_FILES:],
        briefed=prompt.briefed,
    )
