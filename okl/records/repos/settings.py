"""Settings that each repository has for itself."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from okl.base.errors import Invalid
from okl.platform.events import emit
from okl.platform.store.session import Db
from okl.records.repos.tables import Repo

# Stored beside the settings: the person under whose name okl would post, or "" for an App.
_SPEAKER = "speaker"
_QUIET = {"replies": "silent", "check_runs": False}


class RepoSettings(Struct, frozen=True, forbid_unknown_fields=True):
    # What okl may post: replies of its own accord, only answers to commands, or nothing.
    replies: Literal["all", "commands", "silent"] = "all"
    check_runs: bool = True
    # The server's reader reviews each head of a pull request, in a check of its own.
    review: bool = False
    # Names or patterns, between commas. A merge into one counts like a merge into the default branch.
    release_branches: Annotated[str, Meta(max_length=1000, pattern=r"^[^\x00-\x1f]*$")] = ""
    # Brief only the lessons that a maintainer recorded or approved, however often others were raised.
    approved_only: bool = False

    @property
    def posts(self) -> bool:
        return self.replies != "silent" or self.check_runs

    def is_release_branch(self, branch: str) -> bool:
        return any(fnmatchcase(branch, each) for each in self.release_branches.replace(",", " ").split())


@dataclass(frozen=True)
class SettingsChanged:
    repo: Repo


def settings_of(repo: Repo) -> RepoSettings:
    return msgspec.convert(_with_defaults(repo), RepoSettings)


def change_settings(db: Db, repo: Repo, changes: dict[str, Any]) -> None:
    if isinstance(branches := changes.get("release_branches"), list):
        changes = changes | {"release_branches": ",".join(map(str, branches))}
    try:
        settings = msgspec.convert(_with_defaults(repo) | changes, RepoSettings, strict=False)
    except msgspec.ValidationError as error:
        known = ", ".join(RepoSettings.__struct_fields__)
        raise Invalid(f"Not a valid setting: {error}. The settings are: {known}.") from None
    repo.settings = repo.settings | {name: getattr(settings, name) for name in changes}
    emit(db, SettingsChanged(repo))


def speak_as(repo: Repo, person: str, before: str | None = None) -> None:
    """From now on okl would post as `person`, or as an App if that is "".

    Under a person's name it posts nothing until asked, and what was asked for another name does not count.
    """
    is_another = person and repo.settings.get(_SPEAKER, before) not in (None, person)
    kept = {name: value for name, value in repo.settings.items() if not (is_another and name in _QUIET)}
    repo.settings = kept | {_SPEAKER: person}


def _with_defaults(repo: Repo) -> dict[str, Any]:
    chosen = dict(repo.settings)
    defaults = _QUIET if chosen.pop(_SPEAKER, "") else {}
    return defaults | chosen
