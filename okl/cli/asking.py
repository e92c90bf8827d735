"""Ask the user a question."""

import sys

from okl.cli.output import printable


def agrees(question: str, by_default: bool = False) -> bool:
    """The end of the input is a no."""
    print(f"{printable(question)} [{'Y/n' if by_default else 'y/N'}] ", end="", flush=True)
    line = sys.stdin.readline()
    if not (line and sys.stdin.isatty()):
        print()
    answer = line.strip().lower()
    return answer in ("y", "yes") or (by_default and bool(line) and not answer)
