"""How the checkout stood when an agent's turn began, so that its changes can be told from the user's.

The prompt hook runs this, so it imports little. Of uncommitted files it keeps checksums, and no text.
"""

from __future__ import annotations

import json
import os
import time
from binascii import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from okl.local.agents.conversation import AgentConversation

TURN = "turn"
_STATUS = ("--no-optional-locks", "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind")
_EVERY_FILE = ("--no-renames", "--untracked-files=all", "--ignore-submodules")
_FIELDS_BEFORE_THE_PATH = {"1": 8, "u": 10, "?": 1}
_MOST_BYTES, _MOST_FILES = 4_000_000, 1000


class Turn:
    """`uncommitted` has the checksums of each such file's lines, or None for one that was too much to read."""

    def __init__(
        self, root: str, began: float, head: str | None, uncommitted: dict[str, list[int] | None]
    ) -> None:
        self.root = root
        self.began = began
        self.head = head
        self.uncommitted = uncommitted

    def touched(self, path: str) -> bool:
        """Some file systems keep whole seconds."""
        try:
            return os.lstat(os.path.join(self.root, path)).st_ctime > self.began - 2
        except OSError:
            return False

    def may_have_changed_files(self) -> bool:
        head, paths = _parsed(_start_status(self.root)())
        return head != self.head or any(map(self.touched, paths))


def begin_turn(conversation: AgentConversation, root: str) -> Callable[[], None]:
    """git works while the caller does. Call the result to finish."""
    conversation.forget(TURN)
    began, status = time.time(), _start_status(root)

    def finish() -> None:
        if listed := status():
            head, paths = _parsed(listed)
            conversation.note(TURN, json.dumps([root, began, head, _contents(root, paths)]))

    return finish


def current_turn(conversation: AgentConversation) -> Turn | None:
    return Turn(*json.loads(stored)) if (stored := conversation.recall(TURN)) else None


def checksums(content: bytes) -> list[int]:
    """One for each line, whatever its indentation."""
    text = content.decode(json.detect_encoding(content), "replace")
    return [crc32(line.strip().encode()) for line in text.split("\n")]


def _start_status(root: str) -> Callable[[], bytes]:
    """The result waits for git's output, which is empty outside a repository."""
    arguments = ["-C", root, *_STATUS, *_EVERY_FILE]
    if not hasattr(os, "posix_spawnp"):  # Windows
        from okl.local import git

        return lambda: os.fsencode(git.ask(*arguments) or "")
    # Importing `subprocess` would take longer than git does.
    ours, theirs = os.pipe()
    streams = [(os.POSIX_SPAWN_DUP2, theirs, 1), (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    process = os.posix_spawnp("git", ["git", *arguments], os.environ, file_actions=streams)
    os.close(theirs)

    def output() -> bytes:
        with open(ours, "rb") as pipe:
            listed = pipe.read()
        return b"" if os.waitpid(process, 0)[1] else listed

    return output


def _parsed(status: bytes) -> tuple[str | None, list[str]]:
    head, paths = None, []
    for entry in os.fsdecode(status).split("\0"):
        if entry.startswith("# branch.oid ") and not entry.endswith("(initial)"):
            head = entry.split()[-1]
        elif fields := _FIELDS_BEFORE_THE_PATH.get(entry[:1]):
            paths.append(entry.split(" ", fields)[-1])
    return head, paths


def _contents(root: str, paths: list[str]) -> dict[str, list[int] | None]:
    """git lists tracked files first, so a heap of untracked output cannot crowd them out."""
    contents: dict[str, list[int] | None] = dict.fromkeys(paths)
    room = _MOST_BYTES
    for path in paths[:_MOST_FILES]:
        if not os.path.isfile(name := os.path.join(root, path)):
            contents[path] = []
        elif (size := os.path.getsize(name)) <= room // 2 and os.access(name, os.R_OK):
            with open(name, "rb") as file:
                contents[path] = checksums(file.read())
            room -= size
    return contents
