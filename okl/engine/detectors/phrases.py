"""Find the code that a comment says to avoid."""

import re
from collections.abc import Iterator

from okl.engine.threads.markdown import parse

_LONGEST_TEXT = 4000
# Code in backticks, or bare words that can only be code: `a.b()`, `snake_case`, `UPPER_CASE`.
_CODE = re.compile(
    r"``(?P<double>[^\n]{1,120}?)``|`(?P<single>[^`\n]{1,120})`"
    r"|(?<![\w/.@#-])(?P<bare>[A-Za-z_][\w.:]{0,80}+\([^()\n]{0,40}\)|[A-Za-z][\w.]{0,40}_\w{1,40}+(?!\.\w|/))"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\s*[-*\n]")
# "This should not use `x`" says where `x` does not belong, and does not ban it.
_ABOUT_THIS = re.compile(
    r"\b(?:if (?:this|these)\b|(?:this|these)(?: one)? (?:should|must|does)|(?:this|these) $)", re.IGNORECASE
)

# In the phrasings, a piece of code stands as `§3`. `_` is a gap of a few plain words.
_PARTS = {
    "OLD": r"§(?P<old>\d+)",
    "NEW": r"§(?P<new>\d+)",
    "USE": r"(?:use|using|call|calling|write|writing|do|doing|add|prefer)",
    "NEVER": r"(?:don'?t|do not|never|shouldn'?t|should not|must not|mustn'?t|let'?s not|stop|no longer)",
    "THE ": r"(?:(?:the|this|these|all|from|away|uses?|calls?|of|to) ){0,3}",
    " _ ": r"[ ,;:(]+(?:[\w'-]+[ ,;:(]+){0,3}?",
}
_PHRASINGS = [
    r"NEW _ (?:instead of|rather than|in place of|in preference to|as opposed to) _ OLD",
    r"\buse _ NEW _ over OLD",
    r"(?:instead of|rather than|in place of) _ OLD _ NEW",
    r"(?:prefer|favou?r) _ NEW _ (?:over|to) _ OLD",
    r"NEW _ (?:preferred|preferable|better|safer|recommended) (?:over|to|than) _ OLD",
    r"(?:USE|be) THE NEW _ (?:not|never) (?:USE )?OLD",
    r"NEW (?:should|must) be used, not OLD",
    r"(?:replace|replacing|swap|substitute) THE OLD _ (?:with|by|for) _ NEW",
    r"(?:change|switch|migrate|moved?|convert) THE OLD _ to _ NEW",
    r"OLD _ (?:should|must|can|could|needs to) be (?:replaced (?:with|by) |just )?NEW",
    r"OLD ?(?:-+>|=>|→) ?NEW",
    r"OLD _ (?:superseded by|replaced by|in favou?r of) _ NEW",
    r"\b(?:use|prefer) (?:[\w'-]+ ){1,4}(?:instead of|rather than|over) (?:USE )?THE OLD",
    r"(?<!if we )(?<!why we )(?<!why )NEVER USE THE OLD",
    r"\bavoid (?:USE )?THE OLD",
    r"OLD (?:is|are|was|has been|have been) (?:\w+ )?(?:deprecated|discouraged|banned|forbidden|obsolete)",
    r"OLD (?:is|are) (?:not allowed|unsafe|insecure|a red flag)",
    r"OLD (?:should|must) (?:be avoided|(?:not|never) be used)",
]
_PART = re.compile("|".join(_PARTS))
_PATTERNS = [re.compile(_PART.sub(lambda part: _PARTS[part[0]], text), re.IGNORECASE) for text in _PHRASINGS]


def banned_code(text: str) -> list[str]:
    """Quotations, struck-out text and code blocks say nothing."""
    code, marked = _marked(text)
    return [banned for sentence in _SENTENCE_END.split(marked) for banned in _in_sentence(sentence, code)]


def _marked(text: str) -> tuple[list[str], str]:
    code: list[str] = []

    def mark(span: re.Match[str]) -> str:
        code.append((span["double"] or span["single"] or span["bare"]).strip())
        return f"§{len(code) - 1}"

    paragraphs = (part for part in parse(text[:_LONGEST_TEXT]).parts if isinstance(part, tuple))
    own = "\n\n".join(" ".join(sentence.text for sentence in paragraph) for paragraph in paragraphs)
    marked = _CODE.sub(mark, own.replace("§", "").replace("’", "'"))
    return code, marked


def _in_sentence(sentence: str, code: list[str]) -> Iterator[str]:
    if "§" not in sentence:
        return
    sentence = " ".join(sentence.split())
    for pattern in _PATTERNS:
        for match in pattern.finditer(sentence):
            sides = {side: code[int(number)] for side, number in match.groupdict().items()}
            is_local = "new" not in sides and _ABOUT_THIS.search(sentence, 0, match.start())
            if sides.get("old") != sides.get("new") and not is_local:
                yield sides["old"]
