"""Choose the words of a thread that best say what to do, and make them read without the thread."""

import re

from msgspec import Struct

from okl.learning.wording.advice import Advice, Force, advice
from okl.learning.wording.english import FILLER, is_english, words
from okl.learning.wording.prose import ADDRESS, CODE, capitalised, code_span, mask, unmask

LONGEST_TITLE = 120
_COMFORTABLE = 80
_SENTENCES_READ = 12
# What a title gains from having 0, 1, 2 ... words with content.
_SUBSTANCE = (-0.8, -0.2, 0.4, 1.2, 1.3, 1.4, 1.5, 1.6)
_TWO_WORDS, _THREE_WORDS = _SUBSTANCE[2:4]

_CLAUSE = re.compile(
    r"(?:; | -{1,2} | ?[—–] ?|: |,? so (?!that)|,? but |, and |\.\.\. |, (?=(?:please|let's|we|you|i|it|"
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
_AFTER_PRONOUN = (
    r"(?=$|[,?]|'s| (?:is|are|was|isn't|should|shouldn't|must|can|could|will|would|won't|needs?|does|"
    r"doesn't|has|"
    r"seems|looks|be|to|into|in|on|as|a|an|the|with|for|from|by|at|out|up|if|when|and|or|inside|under|before|"
    r"after|more|instead|only|too|somewhere|behind|via|using|like|not|all)\b| `)"
)
_POINTER = re.compile(
    rf"\b(?:this|these|those|it|them|they|that(?=$| (?:for|in|is|to|should)\b)){_AFTER_PRONOUN}",
    re.IGNORECASE,
)
_ELSEWHERE = re.compile(
    r"\b(?:above|below|ditto|same (?:as|thing|for|comment)|the (?:same|latter|former|following)$|there$|"
    r"this pr)\b",
    re.IGNORECASE,
)
_DEFINITION = re.compile(
    r"\b(?:def|fn|func|function|class|struct|enum|interface|trait|"
    r"#\s*define) +(?:\([^()]*\) *)?([A-Za-z_][\w.:]*\w)"
    r"|^(?:[A-Za-z_]\w* +\**)+([A-Za-z_]\w+)\([^;]*$"
)
_NAMES_THE_FIX = re.compile(r"(?:use|prefer) `", re.IGNORECASE)
_TOPIC = re.compile(
    rf"(?:(?:this|the) ([a-z]+)|({CODE})) (?:is|isn't|has|does|doesn't|can|will|seems|looks) ", re.IGNORECASE
)
_ADDRESS_AS_NOUN = re.compile(rf"[a-z] {ADDRESS} [a-z]")
_LIST_ITEM = re.compile(r"[-*•] |\d[.)] ")
_ACTS_ON_CODE = re.compile(
    r"(?:^|\b(?:move|make|remove|drop|delete|rename|inline|put|keep|extract|mark|wrap|replace|split|call|"
    r"name|"
    r"simplify|need|for|change|define|declare|guard|expose|use|add) )$",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"(?://|--|#(?!\w|\[)|/\*|\* |\" )")


class Title(Struct, frozen=True):
    text: str
    score: float


def best_title(sentences: list[str], code: str) -> Title | None:
    """`code` is what the remark is anchored to. A score under 3 means that no sentence gives clear advice."""
    titles = []
    for position, sentence in enumerate(sentences[:_SENTENCES_READ]):
        if not is_english(sentence):
            text = re.sub(ADDRESS, "", sentence).strip(" .。:：")
            titles.append(Title(text, Force.NORM + min(len(text), 12) / 12 - position))
            continue
        if (
            len(sentences) == 1
            and re.fullmatch(f"{CODE}[.?]?", sentence)
            and unmask(sentence).strip("`.?") not in code
        ):
            sentence = f"use {sentence}"  # a name that the code lacks, offered on its own
        for offset, found in _readings(sentence[:600]):
            text = _shortened(found.text)
            score = found.force + _substance(text) - 0.2 * position - 0.1 * bool(offset)
            score -= 1.5 * bool(position and _LIST_ITEM.match(sentence))
            score -= 1.5 * bool(_ADDRESS_AS_NOUN.search(sentence))
            score += 0.8 * bool(_NAMES_THE_FIX.match(text))
            # Later in a remark, "it" more likely means something just said than the code.
            subject = _topic(sentence) if offset else None if position else mask(subject_of(code) or "")
            named = _with_subject(text, subject) if subject else text
            score -= 0.6 if named != text else 1.6 * points_elsewhere(text)
            titles.append(Title(named, score - max(len(text) - LONGEST_TITLE, 0) / 40))
    best = max(
        (title for title in titles if re.search(r"\w|`", title.text)), key=lambda t: t.score, default=None
    )
    return best and Title(clipped(capitalised(best.text)), best.score)


def _readings(sentence: str) -> list[tuple[int, Advice]]:
    """The sentence as advice from its start, and from the start of each later clause."""
    starts = [0, *(found.end() for found in _CLAUSE.finditer(sentence))][:5]
    readings = [(start, advice(sentence[start:])) for start in starts]
    plain = [(start, found) for start, found in readings[1:] if found.force >= Force.NORM]
    whole = readings[0][1]
    # A "should" in a later clause does not make the first clause a rule.
    if plain and whole.force == Force.NORM and advice(sentence[: starts[1]]).force < Force.NORM:
        whole = Advice(whole.text, Force.VERDICT)
    return [(0, whole), *plain]


def _shortened(text: str) -> str:
    """Drop the reason, then asides and afterthoughts, while the title is long and still says enough."""
    text = _cut(text, _REASON, _TWO_WORDS)
    if len(text) > _COMFORTABLE:
        text = _cut(text, _CLAUSE, _TWO_WORDS)
    if len(text) > _COMFORTABLE:
        text = _ASIDE.sub("", text)
    if len(text) > LONGEST_TITLE:
        text = _cut(text, _AFTERTHOUGHT, _THREE_WORDS)
    return text


def _cut(text: str, boundary: re.Pattern[str], enough: float) -> str:
    force = advice(text).force if boundary.search(text) else Force.QUESTION
    for found in boundary.finditer(text):
        head = text[: found.start()]
        whole = head.count("(") == head.count(")") and head.count('"') % 2 == 0
        if whole and force and _substance(head) >= enough and advice(head).force >= min(force, Force.NORM):
            return head.rstrip(" ,")
    return text


def _substance(text: str) -> float:
    content = sum(word not in FILLER for word in words(text)) + 2 * len(re.findall(CODE, text))
    return _SUBSTANCE[min(content, len(_SUBSTANCE) - 1)]


def says_little(title: str) -> bool:
    return is_english(title) and _substance(mask(title)) < 0


def points_elsewhere(text: str) -> bool:
    """Whether a masked title leans on something outside itself before it has named anything."""
    pointer = _POINTER.search(text)
    return bool(_ELSEWHERE.search(text) or (pointer and _substance(text[: pointer.start()]) < _TWO_WORDS))


def _topic(sentence: str) -> str | None:
    """What a sentence such as "This message is ..." is about, where it names nothing else in code."""
    found = _TOPIC.match(sentence)
    if not found or "`" in sentence[found.end() :].partition(",")[0]:
        return None
    return found[2] or f"the {found[1]}"


def _with_subject(text: str, subject: str) -> str:
    pointer = _POINTER.search(text)
    if (
        not pointer
        or pointer[0].lower() not in ("this", "it")
        or _substance(text[: pointer.start()]) >= _TWO_WORDS
    ):
        return text
    rest = text[pointer.end() :]
    is_dummy = (
        pointer[0].lower() == "it" and not pointer.start() and not re.match(" (?:should|must|needs)", rest)
    )
    if is_dummy or rest.startswith(" `") or not _ACTS_ON_CODE.search(text[: pointer.start()]):
        return text
    return text[: pointer.start()] + subject + re.sub("^'s", " is", rest)


def subject_of(code: str) -> str | None:
    """A name for the anchored code, where it is one definition, one comment or one short line."""
    lines = [line.strip() for line in code.split("\n") if line.strip()]
    if not lines or len(lines[0]) > 300:
        return None
    if all(map(_COMMENT.match, lines)):
        return code_span(lines[0]) if len(lines) == 1 and 8 < len(lines[0]) <= 50 else None
    if not _COMMENT.match(lines[0]) and (defined := _DEFINITION.search(lines[0])):
        return code_span(defined[1] or defined[2])
    line = lines[0].rstrip(" ;,{")
    is_whole = line.count("(") == line.count(")") and len(re.findall(r"\w+", line)) > 1
    return code_span(line) if len(lines) == 1 and len(line) <= 50 and is_whole else None


def clipped(masked: str, limit: int = LONGEST_TITLE) -> str:
    """Unmasked, and cut between words to about `limit` characters."""
    if len(masked) > limit:
        head = masked[:limit]
        head = head.rpartition(" ")[0] if " " in head[limit // 2 :] else head
        masked = head.rstrip(" ,;:(") + "…" + "`" * (head.count("`") % 2)
    return unmask(masked)
