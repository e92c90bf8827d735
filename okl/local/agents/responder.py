"""What okl has to say at each moment of an agent's conversation."""

from __future__ import annotations

import os
import time
from binascii import crc32

from okl.base.errors import OklError
from okl.base.home import home
from okl.local.agents.briefings import Briefings
from okl.local.agents.checkout import inside
from okl.local.agents.compression import was_compressed
from okl.local.agents.conversation import AgentConversation
from okl.local.agents.deadline import hook_seconds
from okl.local.agents.edits import FileEdit
from okl.local.agents.events import Event
from okl.local.agents.hosts import (
    AFTER_TOOL,
    COMPACT,
    GEMINI,
    PROMPT,
    START,
    STOP,
    SUBAGENT_START,
)
from okl.local.agents.own_words import SENT_BACK
from okl.local.agents.places import wired_root
from okl.local.agents.replies import HookReply
from okl.local.agents.telling import ROOM, Teller
from okl.local.agents.turns import current_turn
from okl.local.client.config import Config
from okl.local.client.snapshot import SNAPSHOT, snapshot_tag

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

COULD_NOT_CHECK = "okl could not check this project's lessons."
_LONGEST_TEXT = 20_000
_SECONDS_BEFORE_RETRYING = 30
_WARNED, _FAILED, _AWAY, _FINDING = "warned", "failed", "away", "finding."
_REFUSED = "This edit repeats a known mistake, so it was not made."
_AFTER_MENDING = (
    "Mend what applies. Then give your whole answer again, since the last one is what the user gets."
)


def patience(config: Config) -> float:
    """Seconds to wait for the server. A snapshot or a rulebook needs some of the hook's time."""
    has_a_copy = config.has_rulebook or snapshot_tag(config, SNAPSHOT) is not None
    return hook_seconds() * (0.4 if has_a_copy else 0.75)


class Responder:
    def __init__(self, event: Event) -> None:
        self._event = event
        self._conversation = AgentConversation(home(), event.conversation, event.subagent)
        self._strict = False
        self._texts: list[str] = []
        self._notices: list[str] = []
        self._teller = Teller(self._conversation, self._lessons, self._texts)

    def respond(self) -> HookReply:
        if self._event.echoes_okl:
            return HookReply()
        if self._event.moment == COMPACT:
            self._conversation.reset()
            return HookReply()
        if self._event.moment == PROMPT:
            self._conversation.forget(_WARNED)
            self._conversation.forget(_FAILED)
        try:
            return self._consult() or self._delivery()
        except OklError as error:
            return self.failed(str(error))

    def failed(self, cause: str) -> HookReply:
        """Tell both the agent and the user, since silence would mean that nothing applies."""
        if refusal := self._strict_refusal(cause):
            return refusal
        self._warn(_FAILED, f"{COULD_NOT_CHECK} {cause} `okl doctor` says how to mend it.")
        return self._delivery()

    def _consult(self) -> HookReply | None:
        """Gather what there is to say. Returns a reply only to refuse something."""
        event = self._event
        folder = wired_root(os.path.dirname(event.target())) or wired_root(event.folder) or event.folder
        self._config = config = Config(folder)
        self._root = config.root or event.folder
        self._strict = config.table.get("strict") is True
        self._briefings = Briefings(config, "hook", patience(config))
        # Every prompt tries the server, but a run of tool calls does not wait for it again and again.
        recently = time.time() - _SECONDS_BEFORE_RETRYING
        if self._event.moment != PROMPT and self._conversation.knows(_AWAY, recently):
            self._briefings.outage = f"The okl server at {self._config.url} was away a moment ago."
            return self._act()
        self._conversation.forget(_AWAY)
        try:
            return self._act()
        finally:
            if self._briefings.outage:
                self._conversation.note(_AWAY)

    def _act(self) -> HookReply | None:
        event = self._event
        if (
            event.host is GEMINI
            and event.moment in (PROMPT, AFTER_TOOL)
            and was_compressed(self._conversation, event.transcript)
        ):
            self._conversation.reset()
            self._teller.start()
        if event.moment == START:
            self._start()
        elif event.moment == SUBAGENT_START:
            self._teller.start()
        elif event.moment == STOP:
            return self._send_back()
        elif event.moment == PROMPT:
            self._teller.prompt(event.prompt[:_LONGEST_TEXT].strip(), event.folder, self._config.root)
        elif edits := {path: edit for edit in event.edits() if (path := inside(self._root, edit.path))}:
            if refusal := self._edit(edits):
                return refusal
        elif error := event.failure():
            from okl.base.text.sanitise import clean_code

            self._teller.failure(clean_code(error))
        elif (read := event.file_read()) and (path := inside(self._root, read)):
            self._teller.reaching([path])
        elif command := event.command():
            self._teller.command(command, event.folder, self._root)
        return None

    def _start(self) -> None:
        self._conversation.prune_others(time.time())
        if not self._event.resumed:
            self._conversation.reset()
            self._teller.start()

    def _edit(self, edits: dict[str, FileEdit]) -> HookReply | None:
        from okl.local.agents.detection import findings_in, for_the_agent

        report = findings_in(edits, self._root, self._briefings)
        if report.verdict == "block":
            return HookReply(objection=f"{_REFUSED}\n\n{for_the_agent(report)}"[:ROOM])
        if report.verdict == "warn":
            self._texts.append(f"okl's detectors on this edit:\n\n{for_the_agent(report)}"[:ROOM])
        for finding in report.findings:
            self._conversation.note(_FINDING + finding.fingerprint)
        diff = "".join(edit.as_diff(path, _LONGEST_TEXT) for path, edit in edits.items())
        self._teller.edit(list(edits), diff)
        return None

    def _lessons(self, **request: object) -> list[dict[str, Any]]:
        reply = self._briefings.ask(**request)
        if self._briefings.is_missed:
            if self._strict_refusal(""):
                raise OklError(self._briefings.outage)
            self._warn(_WARNED, " ".join(reply["notices"]))
        else:
            self._mention(reply["notices"])
        lessons: list[dict[str, Any]] = reply["lessons"]
        return lessons

    def _warn(self, kind: str, text: str) -> None:
        """Each kind once for each prompt, however many tools are called."""
        if self._conversation.note(kind):
            self._notices.append(text)

    def _mention(self, notices: list[str]) -> None:
        """Each of the server's notices is told once in a conversation."""
        self._notices += [text for text in notices if self._conversation.note(f"told.{crc32(text.encode())}")]

    def _strict_refusal(self, cause: str) -> HookReply | None:
        if self._strict and self._event.moment == PROMPT:
            return HookReply(
                objection=f"{COULD_NOT_CHECK} {cause} Its `strict` setting stops work until it can."
            )
        return None

    def _delivery(self) -> HookReply:
        notice = " ".join(self._notices)[:1000]
        texts = [notice, *self._texts] if notice else self._texts
        speaks = self._event.hook is not None and self._event.hook.speaks
        said: list[str] = []
        room = ROOM if speaks else 0
        for text in texts:
            if len(text) <= room:
                said.append(text)
                room -= len(text)
            else:
                self._conversation.hold(text)
        return HookReply("\n\n".join([*self._conversation.take_held(room), *said]), notice)

    def _send_back(self) -> HookReply | None:
        """Only for a finding that is news to the agent. Otherwise its answer stands."""
        turn = current_turn(self._conversation)
        if turn is None or self._event.interrupted() or not turn.may_have_changed_files():
            return None
        from okl.local.agents.detection import listed
        from okl.local.agents.turn_gate import findings_of

        server = self._briefings
        if turn.root != self._root:  # the agent has gone to another folder since
            server = Briefings(Config(turn.root), "hook", patience(self._config))
        found = [
            each
            for each in findings_of(turn, server)
            if not self._conversation.knows(_FINDING + each.fingerprint)
        ]
        for finding in found:
            self._conversation.note(_FINDING + finding.fingerprint)
        return (
            HookReply(objection=f"{SENT_BACK} {_AFTER_MENDING}\n\n{listed(found)}"[:ROOM]) if found else None
        )
