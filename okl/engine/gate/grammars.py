"""The languages that ast-grep parses. It panics on any other name, so every parse goes through here."""

import re
from typing import TYPE_CHECKING

from okl.base.errors import Invalid
from okl.base.text.languages import LANGUAGES, language_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

PROGRAMMING = frozenset(
    {"c", "cpp", "csharp", "dart", "elixir", "go", "haskell", "java", "javascript", "kotlin", "lua", "php"}
    | {"python", "ruby", "rust", "scala", "solidity", "swift", "typescript", "zig"}
)
# Nearly any text is valid in the others, so a pattern reaches them only by naming them.
PARSED = PROGRAMMING | {"bash", "css", "hcl", "html", "json", "markdown", "nix", "yaml"}
_INTERPRETERS = {
    **{name: name for name in ("elixir", "lua", "php", "python", "ruby", "scala", "swift")},
    **dict.fromkeys(("ash", "bash", "dash", "ksh", "sh", "zsh"), "bash"),
    **dict.fromkeys(("bun", "deno", "ts-node", "tsx"), "typescript"),
    **dict.fromkeys(("node", "nodejs"), "javascript"),
    **dict.fromkeys(("pypy", "uv"), "python"),
    "luajit": "lua",
}
_ALIASES = {"c++": "cpp", "c#": "csharp", "golang": "go", "shell": "bash", "terraform": "hcl"}


def language_named(name: str) -> str:
    """Accepts a name in any letter case, or a file ending such as `py`."""
    name = name.strip().lower()
    language = name if name in LANGUAGES else _ALIASES.get(name) or language_of(f"file.{name}")
    if language is None:
        raise Invalid(f"Unknown language {name!r}. Use one of: {', '.join(sorted(LANGUAGES))}.")
    return language


def script_language(first_line: str) -> str | None:
    """The language of the interpreter that a shebang names."""
    words = re.split(r"[\s/]+", first_line[:200]) if first_line.startswith("#!") else []
    programs = (word.rstrip("0123456789.") for word in reversed(words))
    return next((_INTERPRETERS[program] for program in programs if program in _INTERPRETERS), None)


def grammar_for(path: str, language: str | None, script: str | None = None) -> str | None:
    """The grammar with which a detector of this language reads this file."""
    own = language or script or language_of(path)
    if own not in (PARSED if language else PROGRAMMING):
        return None
    return "tsx" if path.lower().endswith(".tsx") else own


def parse(text: str, grammar: str) -> "SgNode":
    from ast_grep_py import SgRoot  # most pushes never need it

    if grammar not in PARSED and grammar != "tsx":
        raise Invalid(
            f"There is no parser for {grammar}. Use a regex, or one of: {', '.join(sorted(PARSED))}."
        )
    return SgRoot(text.encode(errors="replace").decode(), grammar).root()
