"""Read a hunk without its file. It may start or end in the middle of a comment or a string.

A delimiter that closes nothing shows how it started, and the missing half is supplied for the parser. Where
no delimiter shows it, or the supposed code reads like prose, a match is in doubt and must not block.
"""

import re
from typing import NamedTuple

_BLOCK_COMMENT, _TRIPLE, _BACKTICK = ("/*", "*/"), ('"""', '"""'), ("`", "`")
_DELIMITERS = {
    "python": (_TRIPLE, ("'''", "'''")),
    "lua": (("[[", "]]"), ("[=[", "]=]"), ("[==[", "]==]")),
    "elixir": (_TRIPLE,),
    "haskell": (("{-", "-}"),),
    "ruby": (("=begin", "=end"),),
    "html": (("<!--", "-->"),),
    "rust": (_BLOCK_COMMENT, ('r#"', '"#')),
    **dict.fromkeys(("c", "cpp", "css", "hcl", "nix", "php", "solidity"), (_BLOCK_COMMENT,)),
    **dict.fromkeys(("csharp", "dart", "java", "kotlin", "scala", "swift"), (_BLOCK_COMMENT, _TRIPLE)),
    **dict.fromkeys(("go", "javascript", "tsx", "typescript"), (_BLOCK_COMMENT, _BACKTICK)),
}
# These also stand in the examples that comments and docstrings quote.
_QUOTED_TOO = ("`", "'''", "[[", "]]")
# The others have heredocs, raw strings or markup, whose ends are not listed above.
_NO_OTHER_QUOTES = ("c", "go", "java", "javascript", "kotlin", "lua", "python", "swift", "typescript")
_LINE_COMMENT = {"python": "#", "ruby": "#", "elixir": "#", "lua": r"--(?!\[=*\[)", "haskell": "--"}
_SHORT_STRING = r""""(?:[^"\\\n]|\\.){0,500}+"|(?<!\w\w\w)'(?:[^'\\\n]|\\.){0,500}+'"""
_WORDS_SIDE_BY_SIDE = frozenset({"bash", "css", "haskell", "html", "json", "markdown", "nix", "yaml"})
_KEYWORDS = (
    "abstract and as assert async await case chan char class const def default defer define del do double "
    "dyn elif else elseif end enum except export extends extern final float fn for from fun func function "
    "global go goto if impl implements import in inline instanceof int interface internal is lambda let "
    "local long match mut namespace new not of or override private protected pub public raise range "
    "readonly return self short signed static struct switch then throw throws type typedef typename "
    "typeof union unless unsigned until using val var virtual void volatile when where while with yield"
)
_WORD = rf"(?!(?:{_KEYWORDS.replace(' ', '|')})\b)[A-Za-z][a-z]*+"
_PROSE = (
    rf"(?<![\w.]){_WORD} {_WORD}(?: {_WORD}\b|[.:]$)"
    r"|\b(?:the|The|instead|should|never|Never|e\.g\.|[Ee]xamples?:+$)(?: |$)(?![=(,])"
    r"|^[ \t]*+(?:>>>|\*(?: |$)|```|[@:](?:param|return|example)|-{3,}$|(?:Args|Returns|Usage):)"
)
_OPENS = r"(?:[=(,+\[{]|\breturn|(?:[)\]'\"]|-> .{1,80}|\bclass \w+):)\s*+[A-Za-z]{0,3}$"
_CLOSES = r"[ \t]*+(?:$|[,;)\]}%]|\.\w+\()"
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_MODIFIERS = r"\s*+(?:[a-z]++ ++)*+"
_FLOW_WORDS = frozenset({"if", "elif", "for", "while", "switch", "match", "with", "case", "return", "in"})


class Framing(NamedTuple):
    """What to put around a hunk so that it parses.

    `doubtful`: what looks like code may not be. `unclear`: nor is it known which part is code at all.
    """

    opening: str = ""
    closing: str = ""
    doubtful: bool = False
    unclear: bool = False


def read_fragment(text: str, grammar: str, starts_file: bool, ends_file: bool) -> Framing:
    opening, start, clear = ("", 0, True) if starts_file else _start(text, grammar)
    code, closing = _code_from(start, text, grammar)
    if grammar == "php" and not starts_file and "<?" not in text:
        opening = f"<?php {opening}"
    is_code = clear and _is_anchored(text, grammar, ends_file) and not _reads_like_prose(code, grammar)
    return Framing(opening, closing + _missing_brackets(code), not (starts_file or is_code), not clear)


def may_be_declaration(before: str, after: str) -> bool:
    """Without its class around it, a method's head parses as a call. Takes the text on either side."""
    starts_line = re.fullmatch(_MODIFIERS, before) and _FLOW_WORDS.isdisjoint(before.split())
    return bool(starts_line) and after.lstrip().startswith(("{", ":"))


def _tokens(grammar: str) -> re.Pattern[str]:
    marks = {re.escape(mark) for pair in _DELIMITERS.get(grammar, ()) for mark in pair}
    comment = f"(?:{_LINE_COMMENT.get(grammar, '(?<!:)//')}).*"
    return re.compile("|".join([*sorted(marks), comment, _SHORT_STRING]))


def _start(text: str, grammar: str) -> tuple[str, int, bool]:
    """The opener that came before the hunk, where its code starts, and whether that is clear."""
    openers = {closer: opener for opener, closer in _DELIMITERS.get(grammar, ())}
    marks = {*openers, *openers.values()}
    for token in _tokens(grammar).finditer(text):
        if token[0] == "]]" and "[" in text[max(token.start() - 200, 0) : token.start()].rpartition("\n")[2]:
            continue  # as in a[b[1]]
        if token[0] in marks:
            break
    else:
        return "", 0, True
    opener = openers.get(token[0], "")
    if opener != token[0]:
        return opener, token.end() if opener else 0, True
    before, after = text[: token.start()], text[token.end() :].partition(opener)[0]
    if not re.match(_CLOSES, after.partition("\n")[0]) or re.search(_OPENS, before[-200:]):
        return "", 0, True
    prose_before, prose_after = (
        _reads_like_prose(_code_from(0, side, grammar)[0], grammar) for side in (before, after)
    )
    if prose_after and not prose_before:
        return "", 0, True
    return opener, token.end(), prose_before and not prose_after


def _code_from(at: int, text: str, grammar: str) -> tuple[str, str]:
    """The text without its comments and strings, and the closer of one that is still open at the end."""
    closers, tokens = dict(_DELIMITERS.get(grammar, ())), _tokens(grammar)
    code = []
    while token := tokens.search(text, at):
        code += [text[at : token.start()], "]]" if token[0] == "]]" else "_"]
        at = token.end()
        if closer := closers.get(token[0]):
            end = text.find(closer, at)
            if end < 0:
                return "".join(code), closer
            at = end + len(closer)
    return "".join(code) + text[at:], ""


def _missing_brackets(code: str) -> str:
    waiting = []
    for bracket in re.findall(r"[()\[\]{}]", code):
        if bracket in _BRACKETS:
            waiting.append(_BRACKETS[bracket])
        elif waiting:
            waiting.pop()
    return "".join(reversed(waiting))


def _reads_like_prose(code: str, grammar: str) -> bool:
    if grammar in _WORDS_SIDE_BY_SIDE:
        return False
    quotes_code = "`" in code and _BACKTICK not in _DELIMITERS.get(grammar, ())
    return quotes_code or re.search(_PROSE, code, re.MULTILINE) is not None


def _is_anchored(text: str, grammar: str, ends_file: bool) -> bool:
    """Without a delimiter in sight, any code may be an example in the middle of a long comment or string.

    Not at the end of a file, where that would have had to close.
    """
    marks = {mark for pair in _DELIMITERS.get(grammar, ()) for mark in pair}
    if seen := marks.intersection(token[0] for token in _tokens(grammar).finditer(text)):
        return not seen.issubset(_QUOTED_TOO)
    return grammar in ("json", "zig") or (ends_file and grammar in _NO_OTHER_QUOTES)
