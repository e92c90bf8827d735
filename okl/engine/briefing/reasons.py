"""Say why a lesson was briefed, in a user's words: what matched, and how often it was raised."""

import re
from collections.abc import Sequence
from itertools import islice

from okl.base.text.words import words_in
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
        self._telling: dict[str, dict[str, str]] = {}

    def of(self, entry: Entry, matches: Sequence[tuple[str, str]]) -> str:
        """Each match is what the lesson is like, and the text of that."""
        said = f"{entry.title}\n{entry.body[:_LONGEST_TEXT]}\n{entry.example.before if entry.example else ''}"
        parts = [what + self._shared(text, said.lower()) for what, text in matches]
        return with_standing(", and ".join(parts), entry)

    def _shared(self, text: str, said: str) -> str:
        if text not in self._telling:
            self._telling[text] = self._telling_names(text[:_LONGEST_TEXT])
        names = self._telling[text]
        shared = [f"`{names[stem]}`" for stem in islice(filter(said.__contains__, names), _MOST_NAMED)]
        return f" ({', '.join(shared)})" if shared else ""

    def _telling_names(self, text: str) -> dict[str, str]:
        """Each as it is looked for and as it was written, the rarest first."""
        rows, rarity = self._model.rows, self._model.prose_rarity
        found: list[tuple[float, int, str, str]] = []
        for name in dict.fromkeys(_NAME.findall(text)):
            if (stems := words_in(name)) and stems[-1] not in SMALL_TALK:
                rare = rarity.item(rows.get(stems[-1], 0))
                found.append((-rare, len(found), stems[0] if len(stems) == 1 else name.lower(), name))
        return {stem: name for rare, _, stem, name in sorted(found) if -rare >= _LEAST_RARITY}


def with_standing(reason: str, entry: Entry) -> str:
    if entry.state == "quarantined":
        return f"{reason}; raised on this pull request or branch"
    if entry.seen:
        return f"{reason}; raised on {entry.seen} pull request{'' if entry.seen == 1 else 's'}"
    return reason
