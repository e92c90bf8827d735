"""What the API's bodies and the dashboard's forms both send."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from okl.base.fields import GitHubId, Name, Number, RowId
from okl.engine.gate.values import Level
from okl.engine.lessons.values import Retirement
from okl.records.access.principal import Role
from okl.remote.github.addresses import GITHUB


class ConnectTokenRequest(Struct):
    token: str
    url: str = GITHUB


class ConnectAppRequest(Struct):
    app_id: GitHubId
    private_key: str
    webhook_secret: str | None = None
    client_secret: str | None = None
    url: str = GITHUB


class RepoRequest(Struct):
    repo: Name


class AddRepoRequest(RepoRequest):
    webhook: bool = False


class BackfillRequest(RepoRequest):
    since: datetime | None = None


class NewTokenRequest(Struct):
    name: str
    role: Role
    # Required, so that nobody gets a token for every repository by leaving it out. Null means all.
    repos: Annotated[list[Name], Meta(max_length=5000)] | None


class RetryRequest(Struct):
    id: RowId | None = None


class RetireRequest(Struct):
    kind: Retirement
    reason: str
    by: str | None = None


class SplitRequest(Struct):
    sources: Annotated[list[RowId], Meta(max_length=1000)]


class UndoRequest(Struct):
    change: RowId | None = None


class LinkRequest(Struct):
    other: str
    kind: Literal["related", "conflict"] = "related"


class EnforceRequest(Struct, forbid_unknown_fields=True):
    level: Literal["shadow", "warn", "block", "auto"] = "block"

    @property
    def ordered(self) -> Level | None:
        return None if self.level == "auto" else self.level


class DismissRequest(Struct, forbid_unknown_fields=True):
    reason: str
    pr: Number | None = None
