"""Read the calls in a fragment of code, in any language. The engine later confirms that they are real."""

import re

from msgspec import Struct

NAME = r"[A-Za-z_]\w*+(?:(?:\.|::?|->)[A-Za-z_]\w*+)*+!?"
_CALL = re.compile(rf"(?<!\w)({NAME})\(")
_PIECE = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|[][(){},]""")
_COMPARISON = re.compile(r" *([=!~]==? *-?\d+)\b")
_KEYWORDS = frozenset({"if", "for", "while", "switch", "return", "function", "func", "fn", "catch", "not"})


class CodeCall(Struct, frozen=True):
    """`arguments` is None when the fragment ends inside the call. `compared` is a following `== 0`."""

    name: str
    arguments: tuple[str, ...] | None
    compared: str = ""
    # Whether it is called on the result of an expression, as in `load().unwrap()`.
    chained: bool = False


def calls(code: str) -> list[CodeCall]:
    return [_call(code, match) for match in _CALL.finditer(code) if match[1] not in _KEYWORDS]


def last_part(name: str) -> str:
    return re.split(r"\.|:|->", name)[-1]


def defines(code: str, name: str) -> bool:
    """Whether the code declares this name. A short alias, as in `local eq = t.eq`, declares nothing new."""
    keyword = r"(?:def|function|func|fn|fun|class|struct|local|let|const|var|define)"
    own = re.escape(last_part(name))
    # `requests.get` is not the `get` that the change defines, but `self.get` is.
    owner = r"(?:\w+[.:])" + "?" * bool(re.fullmatch(r"(?:(?:self|this|cls)(?:\.|->))?\w+", name))
    by_keyword = rf"\b{keyword} +{owner}{own}\b(?! = [\w.]+\.{own}$)|^[ \t]*{owner}{own} :?= "
    as_in_c = rf"^(?!return)\w[\w *]{{0,80}}[ *]{re.escape(name)}\("
    return bool(re.search(f"{by_keyword}|{as_in_c}", code, re.MULTILINE))


def _call(code: str, opening: re.Match[str]) -> CodeCall:
    chained = code[: opening.start()].endswith(".")
    arguments, depth, start = [], 0, opening.end()
    for piece in _PIECE.finditer(code, start):
        depth += (piece[0] in "([{") - (piece[0] in ")]}")
        if depth < 0 or (depth == 0 and piece[0] == ","):
            arguments.append(code[start : piece.start()].strip())
            start = piece.end()
        if depth < 0:
            compared = _COMPARISON.match(code, start)
            return CodeCall(
                opening[1], tuple(filter(None, arguments)), compared[1] if compared else "", chained
            )
    return CodeCall(opening[1], None, chained=chained)
