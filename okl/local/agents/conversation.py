"""What okl remembers of one agent conversation, between hook processes.

Hosts run hooks in parallel, so each fact is a file of its own: creating one is atomic, and needs no lock.
"""

import os
import time

_KEPT_SECONDS = 14 * 86400
_SHOWN, _HELD = "shown.", "held."


class AgentConversation:
    def __init__(self, home: str, conversation_id: str, subagent: str = "") -> None:
        self._all = os.path.join(home, "conversations")
        self._folder = os.path.join(self._all, _file_name(conversation_id or os.urandom(8).hex()))
        # A subagent has a context of its own, and has seen nothing that its parent saw.
        self._shown = f"{_SHOWN}{_file_name(subagent)}."

    def note(self, fact: str, text: str = "") -> bool:
        """Record a fact, and say whether it is new. If nothing can be recorded, every fact is new."""
        try:
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            with open(os.path.join(self._folder, fact), "xb") as file:
                file.write(text.encode(errors="replace"))
        except OSError as error:
            return not (isinstance(error, FileExistsError) and self.knows(fact))
        return True

    def knows(self, fact: str, since: float = 0) -> bool:
        try:
            return os.path.getmtime(os.path.join(self._folder, fact)) >= since
        except OSError:
            return False

    def recall(self, fact: str) -> str:
        try:
            with open(os.path.join(self._folder, fact), encoding="utf-8", errors="replace") as file:
                return file.read()
        except OSError:  # it was never noted, or a parallel hook took it
            return ""

    def forget(self, fact: str) -> bool:
        try:
            os.unlink(os.path.join(self._folder, fact))
        except OSError:
            return False
        return True

    def shown(self, form: str = "card") -> list[str]:
        prefix = f"{self._shown}{form}."
        return [fact.removeprefix(prefix) for fact in self._facts(prefix)]

    def first_showing(self, name: str, form: str = "card") -> bool:
        """Of a lesson as a card or as a line, or of a place's rules."""
        return self.note(f"{self._shown}{form}.{_file_name(name)}")

    def reset(self) -> None:
        """The model's context was emptied or summarised, so every lesson may be shown again."""
        for fact in self._facts(_SHOWN):
            self.forget(fact)

    def hold(self, text: str) -> None:
        """Keep text for the next event at which the host lets a hook speak."""
        self.note(f"{_HELD}{time.time_ns()}", text)

    def take_held(self, room: int) -> list[str]:
        """The oldest held texts that fit in `room` characters. The rest wait."""
        taken = []
        for fact in self._facts(_HELD):
            text = self.recall(fact)
            if 0 < len(text) <= room and self.forget(fact):
                taken.append(text)
                room -= len(text)
        return taken

    def prune_others(self, now: float) -> None:
        for entry in os.scandir(self._all) if os.path.isdir(self._all) else ():
            if entry.path != self._folder and now - entry.stat().st_mtime > _KEPT_SECONDS:
                import shutil

                shutil.rmtree(entry.path, ignore_errors=True)

    def _facts(self, prefix: str) -> list[str]:
        names = os.listdir(self._folder) if os.path.isdir(self._folder) else []
        return sorted(name for name in names if name.startswith(prefix))


def _file_name(text: str) -> str:
    return "".join(c if c == "-" or (c.isascii() and c.isalnum()) else "_" for c in text[-100:])
