"""Turn a file's passages into rows: each a rule with a key that lasts, as a reader or the file itself words it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from msgspec import Struct
from msgspec.structs import replace

from okl.engine.exchange.question import Reading, passage_id
from okl.engine.exchange.sense import is_negative
from okl.engine.exchange.titles import digest, gist, squeezed
from okl.engine.exchange.values import Incoming
from okl.engine.lessons.values import Draft

# The share of its words that an edited rule keeps. Below it, the old lesson retires and a new one is added.
_EDITED = 0.7


class Row(Struct, kw_only=True):
    key: str
    draft: Draft
    passage: Incoming
    doubt: str = ""
    same_as: str = ""
    contradicts: Sequence[str] = ()

    @property
    def wordings(self) -> list[str]:
        """As other lessons might have it. Under a prohibition, its own words mean something else."""
        bare = self.passage.words if not any(map(is_negative, self.passage.under)) else ""
        is_read = self.draft.title != self.passage.draft.title
        return [gist(self.draft.title), *([squeezed(bare)] if bare and not is_read else [])]


def rows_of(passages: Sequence[Incoming], readings: Mapping[str, Reading]) -> Iterator[Row]:
    """A key comes from a passage's own words, so it survives a move and a renamed heading."""
    taken = set()
    for each in passages:
        words = squeezed(each.words or f"{each.draft.title} {each.draft.body}")
        key = digest(each.ref) if each.ref else digest(words, any(map(is_negative, each.under)))
        if key in taken:
            key = digest(words, each.under, each.draft.paths, each.draft.language, each.draft.body)
        if key in taken:
            continue
        taken.add(key)
        reading = readings.get(passage_id(each)) if readings else None
        if reading is None:
            yield Row(key=key, draft=each.draft, passage=each, doubt=each.doubt)
        elif not reading.rules:
            doubt = f"The reader found no rule: {reading.why_not.rstrip('.') or 'it asks for nothing'}."
            yield Row(key=key, draft=each.draft, passage=each, doubt=doubt)
        for number, rule in enumerate(reading.rules if reading else ()):
            # The author's own words stay with it, as the evidence for the reader's.
            said = each.draft.body if each.words in each.draft.body else f"{each.words}\n\n{each.draft.body}"
            said = each.draft.body if squeezed(each.words) == squeezed(rule.title) else said
            above = "".join(f"{heading.rstrip(':')}: " for heading in each.under) if said else ""
            body = "\n\n".join(filter(None, [rule.reason, (above + said).strip()]))
            yield Row(
                key=f"{key}.{number}" if number else key,
                draft=replace(
                    each.draft, title=rule.title, body=body, paths=each.draft.paths or tuple(rule.paths)
                ),
                passage=each,
                same_as=rule.same_as,
                contradicts=rule.contradicts,
            )


def is_edit(old: str, new: str) -> bool:
    """Whether a title is the other one, edited. A reversed rule is not: the evidence for it was for the opposite."""
    before, after = re.findall(r"\w+", gist(old)), re.findall(r"\w+", gist(new))
    if len(set(before) & set(after)) * 2 < _EDITED * (len(set(before)) + len(set(after))):
        return False
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    changed = [(before[a:b], after[c:d]) for how, a, b, c, d in matcher.get_opcodes() if how != "equal"]
    lost, gained = ({word for pair in changed for word in pair[side]} for side in (0, 1))
    return is_negative(old) == is_negative(new) and not lost & gained
