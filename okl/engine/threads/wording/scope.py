"""Where a lesson applies: no wider than its evidence, and no narrower than its words."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from okl.base.scope import literal_pattern
from okl.base.text.languages import language_of
from okl.engine.lessons.values import Draft

Scope = tuple[tuple[str, ...], str | None]

_MOST_PATHS = 8
_HUNK_READ = 4000
# C and C++ share the ending of their headers, so only the code tells them apart.
_CPP = re.compile(
    r"\w::[\w~]|\b(?:template ?<|namespace \w+ ?\{|(?:public|private|protected):|class [A-Z]\w* ?[:{;]|"
    r"constexpr|nullptr|noexcept|virtual \w+ \w+\(|\w+_cast<|const \w+ ?&)|\) (?:const|override) ?[;{]|"
    r"#include <[a-z_]+>|\bC\+\+"
)
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|specs?|__tests__|e2e|testdir)/")
_TEST_FILE = re.compile(r"^tests?(?=[_.])|(?:[._](?:test|spec)|Tests?)\.\w+$")
_ABOUT_TESTS = re.compile(
    r"\b(?:tests?|testcases?|mocks?|fixtures?|flaky|before_?each|after_?each)\b", re.IGNORECASE
)
_DOCS_FOLDER = re.compile(r"(?:^|/)(?:docs?|documentation)/")
_ABOUT_DOCS = re.compile(r"\b(?:docs?|documentation|readers?|sections?|pages?)\b", re.IGNORECASE)
_RELEASE_NOTES = re.compile(r"news|changelog|changes|release.?notes", re.IGNORECASE)
_ABOUT_NOTES = re.compile(
    r"\b(?:news|changelog|entry|entries|release notes?|section|breaking)\b", re.IGNORECASE
)
_ABOUT_PROCESS = re.compile(
    r"\b(?:commit (?:message|title)s?|(?:pr|pull request) (?:title|description)s?)\b", re.IGNORECASE
)


def scope_of(path: str, hunk: str, title: str, body: str) -> Scope:
    if not path or _ABOUT_PROCESS.search(title):
        return (), None
    language, file = language_of(path), PurePosixPath(path)
    if file.suffix == ".h" and _CPP.search(f"{hunk[-_HUNK_READ:]}\n{title}\n{body}"):
        language = "cpp"
    place = _place(path, file, title, f"{title}\n{body}")
    if not place and not language:
        place = f"*{literal_pattern(file.suffix)}" if file.suffix else literal_pattern(file.name)
    return (place,) if place else (), language


def _place(path: str, file: PurePosixPath, title: str, text: str) -> str | None:
    if _RELEASE_NOTES.fullmatch(file.stem) and _ABOUT_NOTES.search(text):
        return "/" + literal_pattern(path)
    for folder, subject in ((_TEST_FOLDER, _ABOUT_TESTS), (_DOCS_FOLDER, _ABOUT_DOCS)):
        if (found := folder.search(path)) and subject.search(text if folder is _TEST_FOLDER else title):
            return f"**/{found[0].strip('/')}/**"
    if (found := _TEST_FILE.search(file.name)) and _ABOUT_TESTS.search(text):
        return f"*{found[0]}" if found.start() else f"{found[0]}*"
    return None


def widen(drafts: Sequence[Draft]) -> Scope:
    """The narrowest paths and language that cover every draft, whatever their order."""
    languages = {draft.language for draft in drafts}
    paths = sorted({path for draft in drafts for path in draft.paths})
    limited = all(draft.paths for draft in drafts) and len(paths) <= _MOST_PATHS
    return tuple(paths) if limited else (), languages.pop() if len(languages) == 1 else None
