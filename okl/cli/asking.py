"""Ask the user a question."""

import sys

from okl.cli.output import printable


def agrees(question: str, by_default: bool = False) -> bool:
    """The end of the input is a no."""
    answer = answer_to(f"{question} [{'Y/n' if by_default else 'y/N'}]")
    return answer is not None and (answer.lower() in ("y", "yes") or (by_default and not answer))


def answer_to(question: str) -> str | None:
    """None at the end of the input."""
    print(f"{printable(question)} ", end="", flush=True)
    line = sys.stdin.readline()
    if not (line and sys.stdin.isatty()):
        print()
    return line.strip() if line else None
