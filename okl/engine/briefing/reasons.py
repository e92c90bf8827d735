"""Say why a lesson was briefed, in a user's words: what matched, and how often it was raised."""

import re
from collections.abc import Sequence

from okl.base.text.words import words
from okl.engine.briefing.model import Model
from okl.engine.briefing.small_talk import SMALL_TALK
from okl.engine.briefing.values import Entry

_NAME = re.compile(r"\w{3,80}")
_MOST_NAMED, _LONGEST_TEXT = 3, 2000
_LEAST_RARITY = 2.5


class Reasons:
    """For one briefing, whose lessons mostly match the same few texts."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._telling: dict[str, list[tuple[str, str]]] = {}

    def of(self, entry: Entry, matches: Sequence[tuple[str, str]]) -> str:
        """Each match is what the lesson is like, and the text of that."""
        said = f"{entry.title}\n{entry.body[:_LONGEST_TEXT]}\n{entry.example.before if entry.example else ''}"
        parts = [what + self._shared(text, said.lower()) for what, text in matches]
        return with_standing(", and ".join(parts), entry)

    def _shared(self, text: str, said: str) -> str:
        if text not in self._telling:
            self._telling[text] = self._telling_names(text[:_LONGEST_TEXT])
        names = [f"`{name}`" for name, stem in self._telling[text] if stem in said][:_MOST_NAMED]
        return f" ({', '.join(names)})" if names else ""

    def _telling_names(self, text: str) -> list[tuple[str, str]]:
        """Each as it was written and as it is looked for, the rarest first."""
        rows, rarity, found = self._model.rows, self._model.prose_rarity, {}
        for name in dict.fromkeys(_NAME.findall(text)):
            if (stems := words(name)) and stems[-1] not in SMALL_TALK:
                stem = stems[0] if len(stems) == 1 else name.lower()
                found[stem] = (rarity.item(rows.get(stems[-1], 0)), name)
        ranked = sorted(found.items(), key=lambda pair: -pair[1][0])
        return [(name, stem) for stem, (rare, name) in ranked if rare >= _LEAST_RARITY]


def with_standing(reason: str, entry: Entry) -> str:
    if entry.state == "quarantined":
        return f"{reason}; raised on this pull request or branch"
    if entry.seen:
        return f"{reason}; raised on {entry.seen} pull request{'' if entry.seen == 1 else 's'}"
    return reason
