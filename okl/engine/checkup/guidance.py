"""Find the passages of contributor docs and lint configuration that bear on a lesson."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import log

from okl.base.text.words import words
from okl.engine.checkup.files import File
from okl.engine.checkup.values import Excerpt

_PASSAGE_LINES, _MOST_OF_A_KIND, _FEWEST_SHARED_WORDS = 8, 3, 2
_SHORTEST_WORD = 4


def passages_of(file: File) -> Iterator[Excerpt]:
    """Its paragraphs, the long ones in pieces."""
    if (kind := file.guides) is None:
        return
    for is_text, run in groupby(enumerate(file.lines, 1), key=lambda numbered: bool(numbered[1])):
        rows = list(run) if is_text else []
        for start in range(0, len(rows), _PASSAGE_LINES):
            numbers, lines = zip(*rows[start : start + _PASSAGE_LINES], strict=True)
            yield Excerpt(kind, file.path, numbers[0], lines)


class Guidance:
    def __init__(self, passages: Sequence[Excerpt]) -> None:
        self._passages = sorted(passages, key=lambda each: (each.file, each.line))
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        for position, passage in enumerate(self._passages):
            for word in _telling_words("\n".join([*passage.lines, passage.file])):
                self._holders[word].append(position)

    def about(self, title: str) -> list[Excerpt]:
        """The few of each kind that share the rarest words with it. A whole name counts as two words."""
        scores, shared = defaultdict[int, float](float), Counter[int]()
        for word in sorted(_telling_words(title)):
            holders, weight = self._holders.get(word, []), 2 if word[0] == "=" else 1
            for position in holders:
                scores[position] += weight * log(1 + len(self._passages) / len(holders))
                shared[position] += weight
        ranked = sorted(scores, key=lambda position: (-scores[position], position))
        found = [self._passages[at] for at in ranked if shared[at] >= _FEWEST_SHARED_WORDS]
        docs, lint = ([each for each in found if each.kind == kind] for kind in ("docs", "lint"))
        return docs[:_MOST_OF_A_KIND] + lint[:_MOST_OF_A_KIND]

    def lint_naming(self, word: str) -> list[Excerpt]:
        """The last of a name's words is the whole name."""
        found = (self._passages[at] for at in self._holders.get("".join(words(word)[-1:]), ()))
        return [each for each in found if each.kind == "lint"]


def _telling_words(text: str) -> set[str]:
    return {word for word in words(text) if len(word) >= _SHORTEST_WORD}
