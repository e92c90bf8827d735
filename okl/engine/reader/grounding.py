"""Hold a reader's words to the text that it was given."""

import re
from collections.abc import Container, Iterable

from okl.base.errors import Invalid
from okl.base.scope import compiled_paths, covers
from okl.base.text.languages import language_of
from okl.base.text.sanitise import clean_prose

Scope = tuple[tuple[str, ...], str | None]

LONGEST_TITLE, LONGEST_REASON = 200, 600
# This many words in a row are a copy, and no coincidence.
_COPIED_RUN = 6
_MOST_PATTERNS = 8
_WORD = re.compile(r"\w+")
_SPAN = re.compile(r"`([^`]+)`")
_BARE_NAME = re.compile(r"\w\w+(?:\.\w\w+)+|\w+_\w+", re.ASCII)
_ADDRESS = re.compile(r"(?:\w+://|www\.)[^\s`<>\"')\]]+")
_NAME = re.compile(r"[a-z_]\w+", re.ASCII)


def one_line(text: str) -> str:
    return " ".join(clean_prose(text).split())


def held(text: str, longest: int, trusted: str, names: Container[str]) -> str:
    """As one line, or nothing if it is too long or invents something."""
    line = one_line(text)
    return "" if len(line) > longest or invented(line, trusted, names) else line


def is_quoted(quote: str, text: str) -> bool:
    """Spacing and letter case may differ."""
    wanted = _squeezed(quote).strip(".…")
    return bool(wanted) and wanted in _squeezed(text)


def invented(text: str, trusted: str, names: Container[str]) -> str | None:
    """A name that is not among `names`, or an address that is not in `trusted`."""
    for address in _ADDRESS.findall(text):
        if address.rstrip(".,;:") not in trusted:
            return str(address)
    named = " ".join([*_SPAN.findall(text), *_BARE_NAME.findall(text)]).lower()
    return next((name for name in _NAME.findall(named) if name not in names), None)


def names_in(text: str) -> set[str]:
    return set(_NAME.findall(text.lower()))


def runs_of(text: str) -> set[tuple[str, ...]]:
    words = _WORD.findall(text.lower())
    return set(zip(*(words[start:] for start in range(_COPIED_RUN)), strict=False))


def prose_runs(text: str) -> set[tuple[str, ...]]:
    return set().union(*map(runs_of, _SPAN.split(text)[::2]))


def supported_scope(patterns: Iterable[str], files: list[str]) -> Scope:
    """The patterns that cover one of the files. If some were given and none does, the files' language."""
    given = list(dict.fromkeys(each.strip().removeprefix("./") for each in patterns if each.strip()))
    if not given or not files or {"*", "**", "**/*"} & set(given):
        return (), None
    kept = [each for each in given[:_MOST_PATTERNS] if _covers_any(each, files)]
    languages = {language_of(file) for file in files}
    language = languages.pop() if len(languages) == 1 else None
    if language and len(kept) == 1 and re.fullmatch(r"(?:\*\*/)?\*\.\w+", kept[0]) and language != "text":
        return (), language
    return tuple(kept), None if kept else language


def _covers_any(pattern: str, files: list[str]) -> bool:
    # Briefings show a scope, so it must be no way to pass on a sentence.
    if len(pattern) > LONGEST_TITLE or re.search(r"[\[`]|^!", pattern):
        return False
    try:
        compiled_paths((pattern,))
    except Invalid:
        return False
    return any(covers((pattern,), None, file) for file in files)


def _squeezed(text: str) -> str:
    return re.sub(r"[\s`*]+", "", text.casefold()).replace("’", "'")
