"""What a draft is for and what it is against."""

import re

from msgspec import Struct

from okl.engine.lessons.values import Example
from okl.engine.threads.matching.terms import last_part, names, spans, terms
from okl.engine.threads.suggestions import edits, tokens
from okl.engine.threads.wording.advice import Force, advice

_CONTRASTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?:instead of|rather than) (?P<bad>[^,]+), (?P<good>.+)",
        r"(?P<good>.+?),? \(?(?:instead of|rather than|in place of|(?:is )?(?:preferred|preferable) (?:to|"
        r"over)|"
        r"is better than|(?<=, )(?:not|never)|and not|(?:replaces|supersedes)) (?P<bad>.+)",
        r"(?:.* )?(?:prefer|favou?r|use|choose) (?P<good>.+?) over (?P<bad>.+)",
        r"(?:.* )?prefer (?P<good>`.+?) to (?P<bad>`.+)",
        r"(?:.* )?(?:replace|swap) (?P<bad>.+?) (?:with|by|for) (?P<good>.+)",
        r"(?:.* )?(?:change|rename|switch from|migrate from) (?P<bad>.+?) to (?P<good>.+)",
        r"(?P<bad>.+?) (?:(?:should|must|can|could) be replaced (?:with|by)|in favou?r of) (?P<good>.+)",
        r"(?P<bad>`[^`]+`) (?:should be|must be|-+>|=>|→) (?P<good>`.+)",
    )
]
_NOT = r"(?:\b(?:not|never|no|avoid\w*|stop|cannot|dont|nicht|kein\w*|nie|nunca|não|pas|jamais|не)\b|n't\b)"
_GONE = r"\b(?:remov(?:e|ed|ing)|drop(?:ped|ping)?|delet(?:e|ed|ing)|omit(?:ted|ting)?|skip|rid|leave out)\b"
_BAD = (
    r"\b(?:unnecessary|unneeded|redundant|deprecated|discouraged|banned|forbidden|unsafe|useless|obsolete|"
    r"wrong|bad)\b"
)
_AGAINST = re.compile(f"{_NOT}|{_GONE}|{_BAD}|不|别|避免|禁止|ない", re.IGNORECASE)
_DOUBLE_NEGATIVE = re.compile(
    rf"{_NOT} (?:\w+ ){{0,2}}(?:{_GONE}|forget)|(?:not|n't) {_BAD}|{_NOT}.* without\b|\b(?:why|"
    rf"reason) (?:\w+ ){{0,2}}\w*{_NOT}",
    re.IGNORECASE,
)
_NAMED = r"(?:`[^`]+`|\S+)"
# In these, the thing that is praised or blamed is the name itself, and not something done with it.
_FOR_NAME = re.compile(
    r"(?:\b(?:use|using|prefer|call|run|try|(?:switch|go|stick|move) (?:to|with)|(?:convention|standard|"
    r"way) is|"
    rf"(?:should|must) be|we have|there is|there's) (?:(?:the|a|an|our|new|existing|helper|function|"
    rf"macro) )*+|^(?={_NAMED}$))({_NAMED})"
    rf"|({_NAMED}) (?:instead|(?:\w+ ){{1,3}}(?:preferred|better|safer|recommended|used|useful|convention|"
    r"standard))\b",
    re.IGNORECASE,
)
_AGAINST_NAME = re.compile(
    rf"(?:{_NOT}|{_GONE}) (?:(?:ever|need|to|for|of|use|using|call|calling|add|the|a|an|any) )*+({_NAMED})"
    rf"|({_NAMED}) (?:\w+ ){{0,2}}(?:{_BAD}|{_GONE}|\w*{_NOT} (?:be )?(?:needed|necessary|allowed|safe|"
    r"used))",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"^(?:if|when|whenever|for|in|on|to|unless) [^,]+, ", re.IGNORECASE)
_CLAUSE = re.compile(
    r"[;:] |, (?!not |never |instead of|rather than)| - | (?:because|since|so|as (?:it|we|this|they)|but|"
    r"which) "
)
_QUALIFIER = re.compile(r"[;:,] | (?:because|since|so|as|which|to avoid) | \(")
_ORDER = re.compile(r"(.+?) (before|after|above|below) (.+)")


class Stance(Struct):
    """Names are as written, such as `json.loads`. Stems of prose start with `~`."""

    favoured: list[str]
    avoided: list[str]
    negative: bool = False


def stance_of(title: str, sentences: list[str], example: Example | None) -> Stance:
    """The title leads. The body and the example only add names that it left open."""
    stance = _contrast(title) or _one_sided(title)
    blamed = names(title) if stance.negative else []
    for sentence in sentences:
        if names(sentence):
            for said in [found] if (found := _contrast(sentence)) else map(_clause, _CLAUSE.split(sentence)):
                _adopt(stance, Stance([name for name in said.favoured if name not in blamed], said.avoided))
    mentioned = names(" ".join([title, *sentences]))
    if example:
        _adopt(stance, _shown(example, mentioned))
    others = [name for name in mentioned if name not in stance.favoured]
    if len(others) == 1 and len(mentioned) > 1 and _is_at_fault(others[0], sentences, example):
        _adopt(stance, Stance([], others))
    return _caseless(stance)


def _is_at_fault(name: str, sentences: list[str], example: Example | None) -> bool:
    """Beside a name asked for, another is at fault if the code calls it or the remark opens with it."""
    if example:
        return bool(re.search(rf"\b{re.escape(last_part(name))} ?\(", example.before))
    return bool(sentences) and name in names(sentences[0].partition(" ")[0])


def _caseless(stance: Stance) -> Stance:
    """Letter case counts only where it is the point, as in `true` for `TRUE`."""
    cased = {item.lower() for item in stance.favoured} & {item.lower() for item in stance.avoided}
    favoured, avoided = (
        list(dict.fromkeys(item if item.lower() in cased else item.lower() for item in side))
        for side in (stance.favoured, stance.avoided)
    )
    return Stance(favoured, avoided, stance.negative)


def _adopt(stance: Stance, more: Stance) -> None:
    known = {last_part(item) for item in (*stance.favoured, *stance.avoided)}
    for side, offered in ((stance.favoured, more.favoured), (stance.avoided, more.avoided)):
        if all(item.startswith("~") for item in side):
            side += [name for name in offered if name[0] != "~" and last_part(name) not in known][:2]


def _contrast(text: str) -> Stance | None:
    found = next(filter(None, (pattern.fullmatch(text) for pattern in _CONTRASTS)), None)
    if not found:
        return None
    good, bad = _QUALIFIER.split(found["good"])[0], _QUALIFIER.split(found["bad"])[0]
    if found.start("good") < found.start("bad"):
        good = _QUALIFIER.split(found["good"])[-1]
    favoured, avoided = _differences(good, bad)
    if _negative(
        text[: found.start("good")] + good
        if found.start("good") < found.start("bad")
        else text[: found.start("bad")]
    ):
        favoured, avoided = avoided, favoured  # "don't use A instead of B"
    return Stance(favoured, avoided)


def _differences(good: str, bad: str) -> tuple[list[str], list[str]]:
    new, old = _items(good), _items(bad)
    favoured, avoided = [i for i in new if i not in old], [i for i in old if i not in new]
    if not new and not old and spans(good) and spans(bad):
        return ["'" + spans(good)[0][:40]], ["'" + spans(bad)[0][:40]]
    if not (favoured and avoided) and spans(good) and spans(bad):
        # The names do not tell the sides apart, so punctuation or order does.
        changes = edits(spans(bad)[0], spans(good)[0])
        favoured = favoured or ["'" + "".join(token for edit in changes for token in tokens(edit.added))[:40]]
        avoided = avoided or ["'" + "".join(token for edit in changes for token in tokens(edit.removed))[:40]]
    return favoured, avoided


def _items(text: str) -> list[str]:
    return names(text) or [f"~{term}" for term in terms(text)]


def _one_sided(title: str) -> Stance:
    main = _QUALIFIER.split(_CONDITION.sub("", title))[0]
    negative = _negative(main)
    if not negative and (order := _ORDER.fullmatch(title)) and terms(order[1]) and terms(order[3]):
        first, second = terms(order[1])[-1], terms(order[3])[-1]
        if order[2] in ("after", "below"):
            first, second = second, first
        return Stance([f"~{first}<{second}"], [f"~{second}<{first}"])
    stance = Stance([], [], negative)
    for clause in _CLAUSE.split(title):
        _adopt(stance, _clause(clause))
    side = stance.avoided if negative else stance.favoured
    if not side and advice(title).force >= Force.VERDICT:
        side += [f"~{term}" for term in terms(main)]
    return stance


def _negative(text: str) -> bool:
    return bool(_AGAINST.search(text)) and not _DOUBLE_NEGATIVE.search(text)


def _clause(text: str) -> Stance:
    negative = _negative(text)
    found = (_AGAINST_NAME if negative else _FOR_NAME).findall(text.rstrip(".?!"))
    named = names(" ".join(map("".join, found)))
    return Stance([], named) if negative else Stance(named, [])


def _shown(example: Example, mentioned: list[str]) -> Stance:
    """Of the names that the reviewer mentions, those that the suggested edit brings in and takes out."""
    if example.after is None:
        return Stance([], [])
    gained = set(tokens(example.after)) - set(tokens(example.before))
    lost = set(tokens(example.before)) - set(tokens(example.after))
    return Stance(
        [n for n in mentioned if last_part(n) in gained], [n for n in mentioned if last_part(n) in lost]
    )
