"""Which language a file is in. Names follow ast-grep's where it has the language."""

_ENDINGS = {
    "bash": "sh bash zsh",
    "c": "c h",
    "cmake": "cmake cmakelists.txt",
    "cpp": "cc cpp cxx hh hpp hxx cu",
    "csharp": "cs",
    "css": "css scss",
    "dart": "dart",
    "docker": "dockerfile",
    "elixir": "ex exs",
    "go": "go",
    "haskell": "hs",
    "hcl": "hcl tf",
    "html": "html htm",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "json": "json",
    "kotlin": "kt kts",
    "lua": "lua",
    "make": "makefile mk",
    "markdown": "md mdx",
    "nix": "nix",
    "php": "php",
    "python": "py pyi",
    "ruby": "rb",
    "rust": "rs",
    "scala": "scala sbt",
    "solidity": "sol",
    "sql": "sql",
    "swift": "swift",
    "text": "txt rst adoc",
    "toml": "toml",
    "typescript": "ts tsx mts cts",
    "vim": "vim",
    "yaml": "yml yaml",
    "zig": "zig",
}
_WHOLE_NAMES = {"cmakelists.txt": "CMakeLists.txt", "dockerfile": "Dockerfile", "makefile": "Makefile"}
LANGUAGES = frozenset(_ENDINGS)
_BY_ENDING = {ending: language for language, endings in _ENDINGS.items() for ending in endings.split()}


def language_of(path: str) -> str | None:
    name = path.rpartition("/")[2].lower()
    return _BY_ENDING.get(name) or _BY_ENDING.get(name.rpartition(".")[2])


def file_patterns(language: str) -> list[str]:
    """The names of a language's files, as globs."""
    endings = _ENDINGS.get(language, "").split()
    return [_WHOLE_NAMES.get(ending, f"*.{ending}") for ending in endings]
