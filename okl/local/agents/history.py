"""What became of a file or a name that is no longer in the checkout."""

import os
import re
import time

from okl.base.errors import Unavailable
from okl.base.scope import lies_in
from okl.local import git

_DIFF = ("--no-color", "--no-ext-diff", "--no-textconv", "-M")
_LONGEST_CHAIN = 5
GONE = ""


class GitHistory:
    """Each answer is the new name, `GONE`, or None where git has no trace of the old one.

    Questions raise `Unavailable` once the time is up.
    """

    def __init__(self, root: str, seconds: float) -> None:
        self.root = root
        self._deadline = time.monotonic() + seconds

    def file_using(self, symbol: str) -> str:
        return (self._git("grep", "-lzwIF", "--untracked", "-e", symbol) or "").partition("\0")[0]

    def fate_of_path(self, path: str) -> str | None:
        """For a file or a folder."""
        fate = self._next_path(path)
        for _ in range(_LONGEST_CHAIN):
            if not fate or os.path.lexists(os.path.join(self.root, fate)):
                return fate
            fate = self._next_path(fate)
        return None

    def fate_of_symbol(self, symbol: str) -> str | None:
        fate = self._next_symbol(symbol)
        for _ in range(_LONGEST_CHAIN):
            if not fate or self.file_using(fate):
                return fate
            fate = self._next_symbol(fate)
        return None

    def _next_path(self, path: str) -> str | None:
        # Renames show only in a whole change, so the removal is found first and then read in full.
        listing = (*_DIFF, "--name-status", "-z", "--diff-filter=RD")
        removal = ("--no-renames", "--diff-filter=D")
        if self._git("diff", *removal, "--name-only", "HEAD", "--", path):
            changes = self._git("diff", *listing, "HEAD")
        elif commit := self._git("log", "-1", *removal, "--format=%H", "--no-show-signature", "--", path):
            changes = self._git("diff", *listing, f"{commit}^", commit)
        else:
            return None
        for old, new in re.findall(r"(?:D\0[^\0]+|R\d+\0([^\0]+)\0([^\0]+))\0", changes or ""):
            if lies_in(path, old):
                inside = old.removeprefix(path)
                return str(new.removesuffix(inside) if new.endswith(inside) else os.path.dirname(new) or ".")
        return GONE

    def _next_symbol(self, symbol: str) -> str | None:
        search = (*_DIFF, "-U0", f"-G(^|[^A-Za-z0-9_]){symbol}([^A-Za-z0-9_]|$)")
        patch = self._git("diff", *search, "HEAD") or self._git("log", "-1", "-p", "--format=", *search)
        return _replacement(symbol, patch) if patch else None

    def _git(self, *args: str) -> str | None:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise Unavailable("There is no time left to ask git.")
        return git.ask("--literal-pathspecs", *args, cwd=self.root, timeout=left)


def _replacement(symbol: str, patch: str) -> str:
    """The one new name that took the symbol's place on lines that are otherwise unchanged."""
    names: set[str] = set()
    old_words: set[str] = set()
    for hunk in patch.split("\n@@")[1:]:
        lines = hunk.partition("\ndiff --git ")[0].split("\n")[1:]
        old, new = ([re.split(r"(\w+)", line[1:]) for line in lines if line[:1] == mark] for mark in "-+")
        old_words.update(*old)
        for was, now in zip(old, new, strict=False):
            swaps = {(a, b) for a, b in zip(was, now, strict=False) if a != b}
            if len(was) == len(now) and {a for a, _ in swaps} == {symbol}:
                names |= {b for _, b in swaps}
    names = {name for name in names - old_words if name.isascii()}
    return names.pop() if len(names) == 1 else GONE
