"""Settings that each repository has for itself."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from okl.base.errors import Invalid
from okl.records.repos.tables import Repo


class RepoSettings(Struct, frozen=True, forbid_unknown_fields=True):
    # What okl may post: replies of its own accord, only answers to commands, or nothing.
    replies: Literal["all", "commands", "silent"] = "all"
    check_runs: bool = True


def settings_of(repo: Repo) -> RepoSettings:
    return msgspec.convert(repo.settings, RepoSettings)


def change_settings(repo: Repo, changes: dict[str, Any]) -> RepoSettings:
    try:
        settings = msgspec.convert(repo.settings | changes, RepoSettings, strict=False)
    except msgspec.ValidationError as error:
        known = ", ".join(RepoSettings.__struct_fields__)
        raise Invalid(f"Not a valid setting: {error}. The settings are: {known}.") from None
    repo.settings = repo.settings | {name: getattr(settings, name) for name in changes}
    return settings
