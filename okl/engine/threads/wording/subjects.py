"""What a masked title is about: whether it names its subject, and a name for it where it does not."""

import re

from okl.engine.threads.wording.english import FILLER, is_english, words
from okl.engine.threads.wording.prose import CODE, code_span, mask, unmask

# What a title gains from having 0, 1, 2 ... words with content.
_SUBSTANCE = (-0.8, -0.2, 0.4, 1.2, 1.3, 1.4, 1.5, 1.6)
TWO_WORDS, THREE_WORDS = _SUBSTANCE[2:4]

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
    r"this pr|(?:my|previous|earlier|other|your) (?:comment|suggestion))\b",
    re.IGNORECASE,
)
_DEFINITION = re.compile(
    r"\b(?:def|fn|func|function|class|struct|enum|interface|trait|"
    r"#\s*define) +(?:\([^()]*\) *)?([A-Za-z_][\w.:]*\w)"
    r"|^(?:[A-Za-z_]\w* +\**)+([A-Za-z_]\w+)\([^;]*$"
)
_TOPIC = re.compile(
    rf"(?:(?:this|the) ([a-z]+)|({CODE})) (?:is|isn't|has|does|doesn't|can|will|seems|looks) ", re.IGNORECASE
)
_ACTS_ON_CODE = re.compile(
    r"(?:^|\b(?:move|make|remove|drop|delete|rename|inline|put|keep|extract|mark|wrap|replace|split|call|"
    r"name|"
    r"simplify|need|for|change|define|declare|guard|expose|use|add) )$",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"(?://|--|#(?!\w|\[)|/\*|\* |\" )")
_ASKS_FOR_NAME = re.compile(rf"((?:always )?(?:use|prefer) (?:the )?({CODE}))( instead)?", re.IGNORECASE)
_NAMED = re.compile(rf'{CODE}|"\w++"')
_CALL = re.compile(r"(?<![\w.:])([A-Za-z_][\w.:]*+)\(")
_NAME = re.compile(r"[A-Za-z_][\w.:]*\w")


def substance(text: str) -> float:
    content = sum(word not in FILLER for word in words(text)) + 2 * len(_NAMED.findall(text))
    return _SUBSTANCE[min(content, len(_SUBSTANCE) - 1)]


def says_little(title: str) -> bool:
    return is_english(title) and substance(mask(title)) < 0


def points_elsewhere(text: str) -> bool:
    """Whether a masked title leans on something outside itself before it has named anything."""
    pointer = _POINTER.search(text)
    return bool(_ELSEWHERE.search(text) or (pointer and substance(text[: pointer.start()]) < TWO_WORDS))


def topic(sentence: str) -> str | None:
    """What a sentence such as "This message is ..." is about, where it names nothing else in code."""
    found = _TOPIC.match(sentence)
    if not found or "`" in sentence[found.end() :].partition(",")[0]:
        return None
    return found[2] or f"the {found[1]}"


def with_subject(text: str, subject: str) -> str:
    pointer = _POINTER.search(text)
    if (
        not pointer
        or pointer[0].lower() not in ("this", "it")
        or substance(text[: pointer.start()]) >= TWO_WORDS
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


def with_replaced(text: str, said: str, code: str) -> str:
    """Finish "use X instead" with what X replaces, where the thread shows it."""
    asked = _ASKS_FOR_NAME.fullmatch(text)
    if asked and (new := _NAME.match(unmask(asked[2])[1:])):
        called = {name for name in _CALL.findall(code[:2000]) if name not in unmask(asked[2])}
        mentioned = {name for name in called if re.search(rf"`{re.escape(name)}[(`]", unmask(said))}
        rivals = mentioned or {name for name in called if _is_akin(name, new[0])}
        if len(rivals) == 1 and new[0] not in _NAME.findall(code):
            return f"{asked[1]} instead of {mask(code_span(rivals.pop()))}"
    return text


def _is_akin(one: str, other: str) -> bool:
    """Such as `dict_add_str` and `dict_add_allocated_str`."""
    ours, theirs = ({*re.split(r"[_.:]+", name)} for name in (one, other))
    return len(ours & theirs) >= max(2, 0.6 * len(ours | theirs))
