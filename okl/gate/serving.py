"""The gate on the server."""

from collections.abc import Mapping
from datetime import datetime
from functools import cached_property, lru_cache
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from okl.access.principal import Principal, find_repo, unknown_repo
from okl.detectors.queries import current_detectors
from okl.diff import FileDiff
from okl.gate.engine import Engine
from okl.gate.rules import Rules
from okl.gate.values import Report, joined
from okl.proofs.queries import current_proofs
from okl.proofs.standing import check_proofs
from okl.repos.tables import Organisation, Repo
from okl.store.session import Db


class Gate:
    """A repository's rules, with what is worth preparing only once for them."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    @cached_property
    def engine(self) -> Engine:
        return Engine(self.rules.detectors)

    @cached_property
    def for_clients(self) -> tuple[bytes, str]:
        """As JSON, with its ETag. Nobody would see a shadow detector's findings there."""
        shown = tuple(detector for detector in self.rules.detectors if detector.level != "shadow")
        body = msgspec.json.encode(replace(self.rules, detectors=shown))
        return body, f'"{sha256(body).hexdigest()[:32]}"'

    def check(self, files: list[FileDiff], contents: Mapping[str, str], now: datetime) -> Report:
        report = joined(
            [self.engine.check(files, contents), check_proofs(self.rules.proofs, files, None, now)]
        )
        return replace(report, notices=(self.rules.notice,) if self.rules.notice else ())


def rules_of(db: Db, repo: Repo) -> Rules:
    return Rules(tuple(current_detectors(db, repo.id)), tuple(current_proofs(db, repo)))


def gate_for(db: Db, principal: Principal, name: str) -> Gate:
    """A repository with no lessons yet is no reason to hold its pushes, but its name may be a misspelling."""
    if (repo := find_repo(db, principal, name)) is None:
        return Gate(Rules((), (), f"Nothing was checked: {unknown_repo(name)}"))
    organisation = db.get(Organisation, repo.owner)
    version = repo.version, repo.owner, organisation and organisation.version
    slot = _slot(db.get_bind(), repo.id)
    if (gate := slot.get(version)) is None:
        slot.clear()
        gate = slot[version] = Gate(rules_of(db, repo))
    return gate


@lru_cache(maxsize=64)
def _slot(_database: object, _repo_id: int) -> dict[object, Gate]:
    return {}
