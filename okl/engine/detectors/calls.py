"""Read the calls in a fragment of code, in any language. The engine later confirms that they are real."""

import re

_NAME = r"[A-Za-z_]\w*+(?:(?:\.|::?|->)[A-Za-z_]\w*+)*+!?"
_CALL = re.compile(rf"(?<![\w.])({_NAME})\(")
_KEYWORDS = frozenset({"if", "for", "while", "switch", "return", "function", "func", "fn", "catch", "not"})


def calls(code: str) -> list[str]:
    """The names that are called."""
    return [name for name in _CALL.findall(code) if name not in _KEYWORDS]


def defines(code: str, name: str) -> bool:
    """Whether the code declares this name. A short alias, as in `local eq = t.eq`, declares nothing new."""
    keyword = r"(?:def|function|func|fn|fun|class|struct|local|let|const|var|define)"
    own = re.escape(re.split(r"\.|:|->", name)[-1])
    # `requests.get` is not the `get` that the change defines, but `self.get` is.
    owner = r"(?:\w+[.:])" + "?" * bool(re.fullmatch(r"(?:(?:self|this|cls)(?:\.|->))?\w+", name))
    by_keyword = rf"\b{keyword} +{owner}{own}\b(?! = [\w.]+\.{own}$)|^[ \t]*{owner}{own} :?= "
    as_in_c = rf"^(?!return)\w[\w *]{{0,80}}[ *]{re.escape(name)}\("
    return bool(re.search(f"{by_keyword}|{as_in_c}", code, re.MULTILINE))
