"""Choose the words of a thread that best say what to do, and make them read without the thread."""

import re
from collections.abc import Iterator

from msgspec import Struct

from okl.engine.threads.wording.advice import Force, Instruction, advice
from okl.engine.threads.wording.english import FILLER, VERB_OF_GERUND, VERBS, caseless, is_english
from okl.engine.threads.wording.prose import ADDRESS, CODE, mask, unmask
from okl.engine.threads.wording.subjects import (
    THREE_WORDS,
    TWO_WORDS,
    points_elsewhere,
    subject_of,
    substance,
    topic,
    with_replaced,
    with_subject,
)

LONGEST_TITLE = 120
_COMFORTABLE = 80
_SENTENCES_READ = 12

_CLAUSE = re.compile(
    r"(?:; |\? |(?<=[a-z]{3})\. (?=(?-i:[A-Z]))| -{1,2} | ?[—–] ?|: |"
    r",? so (?!that)|,? but |, and |\.\.\. |, (?=(?:please|let's|we|you|i|it|"
    r"it's|this|"
    r"can|could|should|maybe|just|use|no need|don't|otherwise|there|they)\b))(?![^()]{0,200}+\))",
    re.IGNORECASE,
)
_REASON = re.compile(
    r",? (?:because|since|so that|otherwise|as (?:it|this|that|they|we|there)\b|which|in order to)\b|, as ",
    re.IGNORECASE,
)
_AFTERTHOUGHT = re.compile(
    r",? (?:e\.g\.|i\.e\.|for example|like|such as|similar to|to (?:avoid|make|keep|prevent|ensure)|"
    r"and then|so|and|when|if) |, | \(",
    re.IGNORECASE,
)
_ASIDE = re.compile(r" \([^()]*+\)")
_NAMES_THE_FIX = re.compile(r"(?:use|prefer) `", re.IGNORECASE)
_ADDRESS_AS_NOUN = re.compile(rf"[a-z] {ADDRESS} [a-z]")
_LIST_ITEM = re.compile(r"^(?:[-*•]|\d[.)]) ")
_SIDE_REMARK = caseless(
    r"\(|(?:off.topic|unrelated|p\.?s\b|btw|alternat\w+|or|otherwise|also|e\.g|for example|even if|"
    r"if (?:you also|that|not|so|we)|(?:you|we) (?:can|could|may|might) (?:also|eventually))\b"
)
_OPEN_CONDITION = caseless(r"(?:if|when|unless|even if|since|because|although|while|not only|note) [^,]*")
_MANUAL = re.compile(r"`(?::h(?:elp)? |man |\S+\.md\b)")
_GENERAL = caseless(r"\b(?:always|never|usually|generally|convention\w*|prefer\w*|avoid)\b")
_PERSONAL = re.compile(r"\b(?:[Ii](?![.\w/])|[Mm]y|me|someone|[Yy]ou could have)\b")
_UNFINISHED = caseless(
    r"(?:\b(?:to|be|the|an?|of|as|with|is|are|do|use|like|and|or|since|because)|^(?:for|to|since|because|as) (?!.*(?:,|"
    r"\b(?:is|are|can|should|must|needs?|use|it's|we|you)\b)).*)$"
)


class Title(Struct, frozen=True):
    """`text` is masked. `is_plain` says that it states something, and needs no other words to be understood."""

    text: str
    score: float
    is_plain: bool = False


def best_title(sentences: list[str], code: str, explain: bool = True) -> Title | None:
    """`code` is what the remark is anchored to. A score under 3 means that no sentence gives clear advice."""
    sentences = [sentence[:600] for sentence in sentences[:_SENTENCES_READ]]
    only = sentences[0] if len(sentences) == 1 else ""
    if re.fullmatch(f"{CODE}[.?]?", only) and unmask(only).strip("`.?") not in code:
        # A name that the code lacks, offered on its own.
        sentences = [f"{'follow' if _MANUAL.match(unmask(only)) else 'use'} {only}"]
    options = [
        (title, position, offset)
        for position, sentence in enumerate(sentences)
        for offset, title in _titles(sentence, position, code)
        if re.search(r"\w|`", title.text)
    ]
    if not options:
        return None
    best, position, offset = max(options, key=lambda option: option[0].score)
    text = with_replaced(best.text, " ".join(sentences), code)
    is_thin = points_elsewhere(text) or substance(text) <= THREE_WORDS or text.endswith(" instead")
    if explain and is_thin and is_english(text):
        before = sentences[position][:offset] or (sentences[position - 1] if position else "")
        text = _with_context(text, [before, *sentences[position + 1 : position + 2]])
    return Title(text, best.score, best.is_plain)


def _titles(sentence: str, position: int, code: str) -> Iterator[tuple[int, Title]]:
    if not is_english(sentence):
        text = _LIST_ITEM.sub("", re.sub(ADDRESS, "", sentence)).strip(" .。:：")
        yield 0, Title(text, Force.NORM + min(len(text), 12) / 12 - position)
        return
    standing = -0.25 * position
    standing -= 1.5 * bool(position and _LIST_ITEM.match(sentence))
    standing -= 1.2 * bool(position and _SIDE_REMARK.match(sentence))
    for offset, found in _readings(sentence):
        text = _shortened(found.text)
        # Later in a remark, "it" more likely means something just said than the code.
        subject = topic(sentence) if offset else None if position else mask(subject_of(code) or "")
        named = with_subject(text, subject) if subject else text
        flaws = (
            _flaws(text)
            + 1.6 * points_elsewhere(named)
            + 1.5 * bool(_ADDRESS_AS_NOUN.search(sentence, offset))
        )
        merits = 0.6 * bool(_NAMES_THE_FIX.match(text)) + 0.3 * bool(_GENERAL.search(text))
        score = standing + found.force + substance(text) + merits - flaws - 0.6 * (named != text)
        is_plain = not flaws and found.force > Force.QUESTION and substance(text) >= TWO_WORDS
        yield offset, Title(named, score - 0.1 * bool(offset), is_plain)


def _with_context(text: str, neighbours: list[str]) -> str:
    """A thin title borrows a statement next to it: "Keep that consistent (other examples use tabs)"."""
    text = text.removesuffix(" instead")
    for neighbour in neighbours:
        found = advice(re.sub(r",? (?:so|but|and) $", "", neighbour))
        context = _shortened(found.text)
        aside = _SIDE_REMARK.match(neighbour) or _ADDRESS_AS_NOUN.search(neighbour)
        if found.force and not aside and not _flaws(context) and substance(context) >= THREE_WORDS:
            return explained_by(text, context)
    return text


def _flaws(text: str) -> float:
    broken = text.count("(") != text.count(")") or _UNFINISHED.search(text)
    return 1.5 * bool(broken) + 0.8 * bool(_PERSONAL.search(text)) + 0.8 * (len(text) > LONGEST_TITLE)


def explained_by(text: str, context: str) -> str:
    """With the context in brackets, if there is room."""
    context = _ASIDE.sub("", context)
    opening = context.partition(" ")[0].lower()
    if opening in FILLER or opening in VERB_OF_GERUND or opening in VERBS:
        context = context[0].lower() + context[1:]
    fits = len(text) + len(context) + 3 <= LONGEST_TITLE and not text.endswith((")", "?"))
    return f"{text} ({context})" if fits else text


def _readings(sentence: str) -> list[tuple[int, Instruction]]:
    """The sentence as advice from its start, and from the start of each later clause."""
    starts = [0, *(found.end() for found in _CLAUSE.finditer(sentence))][:5]
    readings = [(start, advice(sentence[start:])) for start in starts]
    whole = readings[0][1]
    least = Force.NORM if whole.force or sentence.endswith("?") else Force.VERDICT
    plain = [(start, found) for start, found in readings[1:] if found.force >= least]
    # A "should" in a later clause does not make the first clause a rule.
    if plain and whole.force == Force.NORM and advice(sentence[: starts[1]]).force < Force.NORM:
        whole = Instruction(whole.text, Force.VERDICT)
    return [(0, whole), *plain]


def _shortened(text: str) -> str:
    """Drop the reason, then asides and afterthoughts, while the title is long and still says enough."""
    text = _cut(text, _REASON, TWO_WORDS)
    if len(text) > _COMFORTABLE:
        text = _cut(text, _CLAUSE, TWO_WORDS)
    if len(text) > _COMFORTABLE:
        text = _ASIDE.sub("", text)
    if len(text) > LONGEST_TITLE:
        text = _cut(text, _AFTERTHOUGHT, THREE_WORDS)
    return text


def _cut(text: str, boundary: re.Pattern[str], enough: float) -> str:
    force = advice(text).force if boundary.search(text) else Force.QUESTION
    for found in boundary.finditer(text):
        head = text[: found.start()]
        whole = head.count("(") == head.count(")") and head.count('"') % 2 == 0
        whole = whole and not _OPEN_CONDITION.fullmatch(head) and not _UNFINISHED.search(head)
        if whole and force and substance(head) >= enough and advice(head).force >= min(force, Force.NORM):
            return head.rstrip(" ,")
    return text


def clipped(masked: str, limit: int = LONGEST_TITLE) -> str:
    """Unmasked, and cut between words to about `limit` characters."""
    if len(masked) > limit:
        head = masked[:limit]
        head = head.rpartition(" ")[0] if " " in head[limit // 2 :] else head
        masked = head.rstrip(" ,;:(") + "…" + "`" * (head.count("`") % 2)
    return unmask(masked)
