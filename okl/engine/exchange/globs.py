"""Between the globs of agents' rule files and lessons' gitignore-style paths."""

import re
from collections.abc import Sequence
from itertools import product
from math import prod

from okl.base.errors import TooLarge
from okl.base.text.languages import file_patterns
from okl.engine.lessons.validation import MOST_PATHS

_EVERYTHING = {"*", "**", "**/*"}


def paths_from(globs: str | Sequence[object]) -> tuple[str, ...]:
    """Takes a list, or one string with commas. Braces are spelled out."""
    listed = ",".join(map(str, globs)) if not isinstance(globs, str) else globs
    found = [each.strip(" \t\"'") for each in re.findall(r"(?:\{[^{}]*\}|[^,])+", listed.strip(" []"))]
    paths = [path for glob in found if glob for path in _spelled_out(glob)]
    excluded = [path for path in paths if path.startswith("!")]
    if _EVERYTHING & set(paths) or excluded == paths:  # by themselves, exclusions would match no file
        return ("*", *excluded) if excluded else ()
    return tuple(paths)


def globs_for(paths: Sequence[str], language: str | None) -> list[str]:
    """Empty for a lesson that holds everywhere. Globs cannot say "but not", so exclusions are left out."""
    files = file_patterns(language) if language else []
    globs = []
    for path in [path for path in paths if not path.startswith("!")] or ["**/"] * bool(files):
        stem = path.strip("/")
        stem = stem if "/" in path.rstrip("/") or stem == "**" else f"**/{stem}"
        last = stem.rpartition("/")[2]
        if path.endswith("/") or last == "**" or not re.search(r"[.*?]", last):
            folder = stem.removesuffix("**").rstrip("/")
            globs += [f"{folder}/**/{file}".lstrip("/") for file in files] or [f"{folder}/**".lstrip("/")]
        if not path.endswith(("/", "**")):
            globs.append(stem)
    return list(dict.fromkeys(globs))


def _spelled_out(glob: str) -> list[str]:
    pieces = re.split(r"\{([^{}]*)\}", glob)
    choices = [piece.split(",") if position % 2 else [piece] for position, piece in enumerate(pieces)]
    if prod(map(len, choices)) > MOST_PATHS:
        raise TooLarge(f"A glob stands for more than {MOST_PATHS} paths.")
    return ["".join(part.strip() for part in parts) for parts in product(*choices)]
