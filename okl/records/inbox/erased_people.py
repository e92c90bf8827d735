"""Cut erased people out of a delivery. Redeliveries, replays and listings all bring their past back."""

import re
from datetime import datetime
from typing import Any

import msgspec

from okl.base.times import seconds
from okl.platform.store.session import Db
from okl.records.erasure import erasure_times, login_pattern
from okl.records.own_marker import OWN_MARKER
from okl.records.repos.tables import name_digest
from okl.records.repos.trust import GHOST

OWN_COMMENT = OWN_MARKER.removeprefix("<")  # JSON may spell that sign as an escape
_NAMING = re.compile(rb'"(?:login|username|ref|head_branch|title)"\s*:\s*"((?:[^"\\]|\\.){1,300})"')
_WORD = re.compile(r"[a-z0-9]+(?:\[bot\])?")
_LONGEST_LOGIN = 44  # with "[bot]"
_SAID = ("comment", "review", "comments")
_WRITTEN = ("title", "body", "display_title", "head_commit")
_NAMES = ("ref", "label", "head_branch", "title", "display_title")
_FORKS = ("repo", "head_repository")


def without_erased_people(db: Db, body: bytes) -> bytes | None:
    """None if it is about nothing but a comment of theirs."""
    if not (times := erasure_times(db)):
        return body
    named = {
        login for text in set(_NAMING.findall(body)) for login in _logins_in(text.decode(errors="replace"))
    }
    erased = {login: times[digest] for login in named if (digest := name_digest(login)) in times}
    if not erased and OWN_COMMENT.encode() not in body:
        return body
    payload = msgspec.json.decode(body)
    repository = payload.pop("repository", None)
    cutter = _Cutter(erased, (repository or {}).get("default_branch"))
    if any(cutter.is_theirs(payload.get(part)) for part in _SAID):
        return None
    if isinstance(changes := payload.get("changes"), dict):  # the text before an edit
        payload["changes"] = {name: value for name, value in changes.items() if name not in _WRITTEN}
    return msgspec.json.encode(cutter.cut(payload, 0) | {"repository": repository})


def _logins_in(text: str) -> set[str]:
    """Only digests are stored, so each run of words that could be a login is tried: `ana-b` in `ana-b-patch-1`."""
    text = text.lower()
    words = list(_WORD.finditer(text))
    return {
        text[first.start() : last.end()]
        for position, first in enumerate(words)
        for last in words[position : position + _LONGEST_LOGIN // 2]
        if last.end() - first.start() <= _LONGEST_LOGIN and " " not in text[first.start() : last.end()]
    }


class _Cutter:
    def __init__(self, erased: dict[str, float], default_branch: str | None) -> None:
        self._erased, self._default_branch = erased, default_branch

    def is_theirs(self, node: Any) -> bool:
        """A comment, pull request or run from before its author's erasure."""
        if not isinstance(node, dict):
            return False
        return self._is_erased(node.get("user") or node.get("actor"), _made_at(node))

    def cut(self, node: Any, at: float) -> Any:
        """`at` is when the nearest dated thing round `node` was made."""
        if isinstance(node, list):
            return [self.cut(each, at) for each in node]
        if not isinstance(node, dict):
            return node
        if self._is_erased(node, at):
            return {"login": GHOST, "id": 0, "type": "User"}
        at = _made_at(node) or at
        kept = {name: self._field(name, value, at) for name, value in node.items()}
        return kept | {name: None for name in _WRITTEN if name in node} if self.is_theirs(node) else kept

    def _field(self, name: str, value: Any, at: float) -> Any:
        if name in _SAID and isinstance(value, list):
            value = [each for each in value if not self.is_theirs(each)]
        elif name in _FORKS and isinstance(value, dict):
            if self._is_erased({"login": str(value.get("full_name")).partition("/")[0]}, at):
                return {"id": value.get("id", 0)}
        elif name == "body" and isinstance(value, str) and value.startswith(OWN_MARKER):
            return value.partition("\n")[0]  # our own comment may quote a lesson in their words
        elif (
            name in _NAMES
            and isinstance(value, str)
            and value.removeprefix("refs/heads/") != self._default_branch
        ):
            for login in (login for login, erased_at in self._erased.items() if at <= erased_at):
                value = login_pattern(login).sub(GHOST, value)
        return self.cut(value, at)

    def _is_erased(self, user: Any, at: float) -> bool:
        """A commit's author has a `username`, beside their real name and address."""
        login = isinstance(user, dict) and (user.get("login") or user.get("username"))
        return isinstance(login, str) and at <= self._erased.get(login.lower(), -1)


def _made_at(node: dict[str, Any]) -> float:
    """0 if it does not say, so that a doubt counts as the past."""
    try:
        return seconds(msgspec.convert(node.get("created_at") or node.get("submitted_at"), datetime | None))
    except msgspec.ValidationError:
        return 0
