"""How the checkout stood when an agent's turn began, so that its changes can be told from the user's.

The prompt hook runs this, so it imports little. Of uncommitted files it keeps checksums, and no text.
"""

from __future__ import annotations

import json
import os
import select
import time
from binascii import crc32

from okl.base.home import home
from okl.local.agents.conversation import AgentConversation
from okl.local.agents.deadline import hook_seconds
from okl.local.agents.hosts import BEFORE_TOOL, PROMPT, START
from okl.local.agents.places import wired_root
from okl.local.client.config import checkout_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from okl.local.agents.events import Event

TURN, _CHECKOUT = "turn", "checkout"
_STATUS = ("--no-optional-locks", "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind")
_EVERY_FILE = ("--no-renames", "--untracked-files=all", "--ignore-submodules")
_FIELDS_BEFORE_THE_PATH = {"1": 8, "u": 10, "?": 1}
_MOST_BYTES, _MOST_FILES = 4_000_000, 1000
_SHARE_OF_A_HOOKS_TIME = 0.002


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
        head, paths = _parsed(_Status(self.root).output())
        return head != self.head or any(map(self.touched, paths))


def watch_turn(event: Event) -> Callable[[], None]:
    """git works while the caller does. Call the result to finish."""
    conversation = AgentConversation(home(), event.conversation)
    # Between turns the checkout is the user's. A start may come in the middle of one, with compaction.
    is_first = event.moment in (START, BEFORE_TOOL) and not conversation.knows(TURN)
    begins = is_first or (event.moment == PROMPT and not event.echoes_okl)
    root = begins and (wired_root(event.folder) or checkout_root(event.folder))
    try:
        return _begin(conversation, root) if root else _nothing
    except OSError:  # there is no git, which briefings can do without
        return _nothing


def _nothing() -> None:
    pass


def _begin(conversation: AgentConversation, root: str) -> Callable[[], None]:
    conversation.forget(_CHECKOUT)
    conversation.note(TURN)
    began, status = time.time(), _Status(root)

    def keep() -> None:
        if listed := status.output():
            head, paths = _parsed(listed)
            conversation.note(_CHECKOUT, json.dumps([root, began, head, _contents(root, paths, began)]))

    # In a large checkout git outlasts the briefing. A model takes longer still to write anything.
    return lambda: (
        keep() if status.answers_within(hook_seconds() * _SHARE_OF_A_HOOKS_TIME) else _left_behind(keep)
    )


def current_turn(conversation: AgentConversation) -> Turn | None:
    return Turn(*json.loads(stored)) if (stored := conversation.recall(_CHECKOUT)) else None


def checksums(content: bytes) -> list[int]:
    """One for each line, whatever its indentation."""
    text = content.decode(json.detect_encoding(content), "replace")
    return [crc32(line.strip().encode()) for line in text.split("\n")]


class _Status:
    """`git status`, started at once. Importing `subprocess` would take longer than git does."""

    def __init__(self, root: str) -> None:
        self._arguments = ["-C", root, *_STATUS, *_EVERY_FILE]
        self._pipe: int | None = None
        if hasattr(os, "posix_spawnp"):  # which Windows lacks
            self._pipe, theirs = os.pipe()
            streams = [(os.POSIX_SPAWN_DUP2, theirs, 1), (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
            os.posix_spawnp("git", ["git", *self._arguments], os.environ, file_actions=streams)
            os.close(theirs)

    def answers_within(self, seconds: float) -> bool:
        return self._pipe is None or bool(select.select([self._pipe], [], [], seconds)[0])

    def output(self) -> bytes:
        """Empty outside a repository."""
        if self._pipe is None:
            from okl.local import git

            return os.fsencode(git.ask(*self._arguments) or "")
        with open(self._pipe, "rb") as pipe:
            return pipe.read()


def _left_behind(work: Callable[[], None]) -> None:
    """In a process for whose output the host does not wait."""
    if os.fork() == 0:
        try:
            nowhere = os.open(os.devnull, os.O_RDWR)
            for stream in range(3):
                os.dup2(nowhere, stream)
            os.setsid()
            work()
        finally:
            os._exit(0)


def _parsed(status: bytes) -> tuple[str | None, list[str]]:
    head, paths = None, []
    for entry in os.fsdecode(status).split("\0"):
        if entry.startswith("# branch.oid ") and not entry.endswith("(initial)"):
            head = entry.split()[-1]
        elif fields := _FIELDS_BEFORE_THE_PATH.get(entry[:1]):
            paths.append(entry.split(" ", fields)[-1])
    return head, paths


def _contents(root: str, paths: list[str], began: float) -> dict[str, list[int] | None]:
    """git lists tracked files first, so a heap of untracked output cannot crowd them out."""
    contents: dict[str, list[int] | None] = dict.fromkeys(paths)
    room = _MOST_BYTES
    for path in paths[:_MOST_FILES]:
        if not os.path.isfile(name := os.path.join(root, path)):
            contents[path] = []
        elif os.path.getctime(name) > began:  # too late to tell who wrote what
            continue
        elif (size := os.path.getsize(name)) <= room // 2 and os.access(name, os.R_OK):
            with open(name, "rb") as file:
                contents[path] = checksums(file.read())
            room -= size
    return contents
