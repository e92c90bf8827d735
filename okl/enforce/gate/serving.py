"""The gate on the server."""

from contextlib import suppress
from functools import cached_property, lru_cache
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from okl.base.diff import FileDiff, parse_diff, patched
from okl.base.errors import OklError
from okl.base.times import moment
from okl.enforce.detectors.findings import EVERYTHING
from okl.engine.gate.advice import advice_in, advice_query
from okl.engine.gate.engine import Engine
from okl.engine.gate.values import Report, Unchecked, joined, report_of
from okl.engine.proofs.standing import check_proofs
from okl.engine.rules import Rules
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.access.principal import Principal, find_repo, unknown_repo
from okl.records.detectors.queries import current_detectors
from okl.records.proofs.queries import current_proofs
from okl.records.repos.tables import Organisation, Repo
from okl.remote.github.connection import client_for
from okl.serve.briefing.serving import Request, brief

_MOST_FETCHED = 20  # files for one request


class GateRequest(msgspec.Struct):
    repo: str
    diff: str
    files: dict[str, str] | None = None
    advice: bool = True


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


def check_diff(service: Service, principal: Principal, request: GateRequest) -> Report:
    files, advice = parse_diff(request.diff), Report()
    with service.read() as db:
        repo, now = find_repo(db, principal, request.repo), moment(db.now)
        gate = gate_of(db, repo, request.repo)
    if not gate.rules.known:
        return report_of([], [Unchecked(path=EVERYTHING, reason=unknown_repo(request.repo), level="warn")])
    if request.advice and (query := advice_query(files, gate.rules.detectors)):
        briefing = brief(service, principal, Request(repo=request.repo, **query))
        advice = Report(advice=advice_in(msgspec.to_builtins(briefing.lessons)))
    given = request.files or {}
    found = gate.engine.check(files, given)
    in_doubt = {gap.path for gap in found.unchecked} - given.keys()
    if repo and (more := _from_github(service, repo, [file for file in files if file.path in in_doubt])):
        found = gate.engine.check(files, given | more)
    return joined([found, check_proofs(gate.rules.proofs, files, None, now), advice])


def _from_github(service: Service, repo: Repo, files: list[FileDiff]) -> dict[str, str]:
    """The whole new text of the files whose hunks fit the default branch. The others stay unchecked."""
    texts = {}
    with suppress(OklError):
        client = client_for(service, repo) if files else None
        for file in files[:_MOST_FETCHED]:
            before = client and file.hunks and client.file(file.old_path or file.path)
            if before and (after := patched(before, file.hunks)):
                texts[file.path] = after
    return texts


def rules_of(db: Db, repo: Repo) -> Rules:
    return Rules(tuple(current_detectors(db, repo.id)), tuple(current_proofs(db, repo)))


def gate_of(db: Db, repo: Repo | None, name: str) -> Gate:
    """A repository with no lessons yet is no reason to hold its pushes, but its name may be a misspelling."""
    if repo is None:
        return Gate(Rules((), (), unknown_repo(name), known=False))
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
