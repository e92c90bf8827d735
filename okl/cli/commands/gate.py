from typing import Annotated

from cyclopts import Parameter


def command(*arguments: Annotated[str, Parameter(allow_leading_hyphen=True)]) -> int:
    """Look for known mistakes in a change, with the lessons' detectors."""
    from okl.local.gate.command import main  # `okl gate` goes there directly; this puts it in `okl --help`

    return main(list(arguments))
