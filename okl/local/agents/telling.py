"""What a conversation is briefed on, and when: each rule once, ahead of the work that it governs."""

from __future__ import annotations

import os
import re
from binascii import crc32

from okl.engine.briefing.page import page
from okl.local.agents.checkout import inside, work_in_progress
from okl.local.agents.conversation import AgentConversation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

ROOM = 7_800  # characters; hosts cut or file away longer context
_FEW = 3
_WORDS_IN_A_SHORT_PROMPT = 10
# A place's rules are chosen within its tokens, and those that the conversation has had are then left out.
_TOKENS_AT_THE_START, _TOKENS_FOR_A_PLACE = 1_500, 2_600
# An agent that roams a large repository gets only the leading rules of its later places.
_LINES_AT_ONCE, _LINES_IN_A_CONVERSATION, _LINES_AFTER_THAT = 60, 120, 10
_PATH = r"[\w@.-]*+(?:/[\w@.-]*+)*+"
_LISTS_OR_MAKES = r"\b(?:ls|tree|find|mkdir)(?: -\w+)* (\.?/?\w[\w@./-]*)"
_MOST_NAMES, _MOST_PLACES = 50, 5
_CARD, _LINE, _PLACE = "card", "line", "place"


class Teller:
    """`ask` gives the lessons of a briefing request. What is to be said gathers in `texts`."""

    def __init__(
        self, conversation: AgentConversation, ask: Callable[..., list[dict[str, Any]]], texts: list[str]
    ) -> None:
        self._conversation = conversation
        self._ask = ask
        self._texts = texts

    def start(self) -> None:
        self._tell(overview=True, budget=_TOKENS_AT_THE_START)

    def prompt(self, prompt: str, folder: str, root: str | None) -> None:
        told = bool(prompt) and self._tell(task=prompt, rules=False)
        if root is None:
            return
        self.reaching(paths_named(prompt, folder, root, planned=True))
        if not told and _names_no_subject(prompt) and (changes := work_in_progress(root)):
            self._tell(**changes, rules=False, limit=_FEW)

    def command(self, command: str, folder: str, root: str) -> None:
        """An agent lists or makes a folder before it writes a first file there."""
        folders = " ".join(f"{name}/" for name in re.findall(_LISTS_OR_MAKES, command))
        self.reaching(paths_named(command, folder, root) + paths_named(folders, folder, root, planned=True))

    def reaching(self, paths: list[str]) -> None:
        """Most hosts pass on what a hook says of an edit only after it, so reading or naming a file counts."""
        if new := self._new_places(paths):
            self._tell_rules(new, paths=new)

    def edit(self, paths: list[str], diff: str) -> None:
        if new := self._new_places(paths):
            self._tell_rules(new, paths=paths, diff=diff)
        else:
            self._tell(paths=paths, diff=diff, rules=False, limit=_FEW)

    def failure(self, error: str) -> None:
        self._tell(error=error, limit=_FEW)

    def _new_places(self, paths: list[str]) -> list[str]:
        known = set(self._conversation.shown(_PLACE))
        return list({place: path for path in paths if (place := _place(path)) not in known}.values())

    def _tell_rules(self, new: list[str], **request: object) -> None:
        self._tell(
            f"`{new[0]}`" if len(new) == 1 and new[0].isprintable() else "",
            **request,
            budget=_TOKENS_FOR_A_PLACE,
        )
        for path in new:  # only now, so that a place is asked about again after an outage
            self._conversation.first_showing(_place(path), _PLACE)

    def _tell(self, about: str = "", /, **request: object) -> bool:
        conversation = self._conversation
        listed = set(conversation.shown(_LINE))
        lines_left = min(_LINES_AT_ONCE, max(_LINES_IN_A_CONVERSATION - len(listed), _LINES_AFTER_THAT))
        told: list[str] = []
        for lesson in self._ask(**request, exclude=conversation.shown(_CARD)):
            form = lesson.get("form", _CARD)
            # A rule that was listed comes again only as a card that says more.
            says_more = form == _CARD and (lesson["body"] or lesson["example"])
            if (lesson["id"] in listed and not says_more) or (form == _LINE and not lines_left):
                continue
            fits = len(page([*told, lesson["card"]], about=about)) <= ROOM - sum(map(len, self._texts))
            if fits and conversation.first_showing(lesson["id"], form):
                told.append(lesson["card"])
                lines_left -= form == _LINE
        if told:
            self._texts.append(page(told, about=about))
        return bool(told)


def paths_named(text: str, folder: str, root: str, planned: bool = False) -> list[str]:
    """The checkout's files that a command or a prompt names. If `planned`, also folders and files to come."""
    names = [name.rstrip(".") for name in re.findall(_PATH, text)]
    found = []
    for name in [name for name in dict.fromkeys(names) if "/" in name or "." in name][:_MOST_NAMES]:
        path = os.path.join(folder, name)
        if planned and os.path.isdir(path):
            path = _a_file_in(path)
        is_to_come = planned and "/" in name and os.path.isdir(os.path.dirname(path))
        if (is_to_come or os.path.isfile(path)) and (known := inside(root, path)):
            found.append(known)
    return found[:_MOST_PLACES]


def _a_file_in(folder: str) -> str:
    """One of its most common type, which is probably the language of the work."""
    names = sorted(next(os.walk(folder), ("", [], []))[2])[:100] or ["_"]
    endings = [os.path.splitext(name)[1] for name in names]
    return os.path.join(folder, names[endings.index(max(endings, key=endings.count))])


def _place(path: str) -> str:
    """Files of one type in one folder have much the same rules."""
    return str(crc32(os.fsencode(f"{os.path.dirname(path)}/{os.path.splitext(path)[1]}")))


def _names_no_subject(prompt: str) -> bool:
    """Such as "go on". A new task has nothing to do with the edits that an earlier one left."""
    if len(prompt.split()) > _WORDS_IN_A_SHORT_PROMPT:
        return False
    from okl.base.text.words import words
    from okl.engine.briefing.small_talk import SMALL_TALK

    return SMALL_TALK.issuperset(words(prompt))
