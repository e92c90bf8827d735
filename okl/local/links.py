"""Keep writes inside the checkout, whose links anyone may have committed."""

from pathlib import Path

from okl.base.errors import Invalid


def path_to_write(root: Path, name: str) -> Path:
    if not (path := (root / name).resolve()).is_relative_to(root.resolve()):
        raise Invalid(f"{name} is a link that leads out of the repository, so okl does not write to it.")
    return path
