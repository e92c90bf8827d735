"""A file of the repository, and which part it plays."""

import re
from functools import cached_property
from typing import Literal

from okl.base.diff import split_lines
from okl.base.errors import Invalid
from okl.base.scope import path_matcher
from okl.base.text.sanitise import clean_code
from okl.engine.exchange.managed import GENERATED, without_block

LARGEST_FILE = 2**20
_LONGEST_LINE = 400
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_PROSE = (".md", ".mdc", ".markdown", ".mdx", ".rst", ".txt", ".adoc")
# Patterns for paths in lower case.
_DOCS = (
    *("contributing*", "agents.md", "claude.md", "gemini.md", "/readme*", "hacking*", "develop*", "dev[-_]*"),
    *("*style*", "*convention*", "*guideline*", "coding*", "*pull_request_template*", "*instructions.md"),
    *(".cursorrules", ".windsurfrules", ".clinerules", "**/.cursor/rules/", "**/.claude/rules/"),
)
_LINT = (
    *(".*lint*", "lint.*", "lint[-_]*", "*lint.config.*", "pylintrc", "tslint.json", "/.github/**/*lint*"),
    *(".editorconfig", ".pre-commit-config.yaml", "*ruff.toml", "pyproject.toml", "setup.cfg", ".flake8"),
    *("mypy.ini", ".prettierrc*", "biome.json*", ".golangci.*", "*clippy.toml", "*rustfmt.toml", ".clang-*"),
    *(".rubocop.yml", "*stylua.toml", ".luacheckrc", "selene.toml", "checkstyle*.xml", "detekt.yml"),
    *(".semgrep*", "phpstan.neon*", "phpcs.xml*", ".swiftformat", ".scalafmt.conf", "uncrustify.cfg"),
)
# Other people's code and rules, and okl's own words.
_FOREIGN = ("/.okl/", "node_modules/", "vendor/", "third_party/", "third-party/", "testdata/", "fixtures/")


def is_worth_reading(path: str) -> bool:
    return path.isprintable() and not path_matcher(_FOREIGN)(path.lower())


class File:
    def __init__(self, path: str, content: bytes) -> None:
        self.path, name = path, path.rpartition("/")[2].lower()
        self.is_prose = name.endswith(_PROSE) or name.endswith("rules") or name in ("readme", "contributing")
        text = "" if b"\0" in content else content.decode(errors="replace")
        self.text = _as_people_wrote_it(text) if self.is_prose else text

    @property
    def guides(self) -> Literal["docs", "lint"] | None:
        if self.is_prose:
            return "docs" if path_matcher(_DOCS)(self.path.lower()) else None
        return "lint" if path_matcher(_LINT)(self.path.lower()) else None

    @cached_property
    def lines(self) -> list[str]:
        """Redacted as a whole, since a secret may span lines. Only these may leave the file."""
        return [line[:_LONGEST_LINE].rstrip() for line in split_lines(clean_code(self.text))]


def _as_people_wrote_it(text: str) -> str:
    """Or every lesson that okl exported would count as documented. Lines keep their numbers."""
    try:
        text = "" if GENERATED in text else without_block(text)
    except Invalid:
        return ""
    return _HIDDEN.sub(lambda found: "\n" * found[0].count("\n"), text)
