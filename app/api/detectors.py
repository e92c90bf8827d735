"""Read, set and grade detectors."""

from litestar import delete, get, post, put
from litestar.params import FromPath, FromQuery, JSONBody

from app.request import OklRequest
from app.request_types import DismissRequest, EnforceRequest, RepoRequest
from okl.base.errors import NotFound
from okl.enforce.detectors import findings
from okl.enforce.detectors.trials import take_from_checkout, trials_for_checkout
from okl.engine.detectors.history import CheckoutCounts, CheckoutTrials
from okl.records.access.principal import require_lesson, require_repo
from okl.records.detectors import changes
from okl.records.detectors.changes import NewDetector
from okl.records.detectors.views import DetectorView, detector_view, detectors_of


class TrialsRequest(RepoRequest):
    found: CheckoutCounts


@get("/detectors", sync_to_thread=True)
def list_detectors(request: OklRequest, repo: FromQuery[str]) -> list[DetectorView]:
    """A repository's detectors, with their levels, backtests and findings."""
    with request.service.read() as db:
        return detectors_of(db, require_repo(db, request.user, repo).id)


@get("/lessons/{id:str}/detector", sync_to_thread=True)
def show_detector(request: OklRequest, id: FromPath[str]) -> DetectorView:
    """One lesson's detector."""
    with request.service.read() as db:
        lesson = require_lesson(db, request.user, id)
        if not request.user.reaches(lesson.repo_id):  # its backtest quotes that repository's code
            raise NotFound(f"{lesson.label} is shared from another repository, where its detector is kept.")
        return detector_view(db, lesson)


@put("/lessons/{id:str}/detector", sync_to_thread=True)
def set_detector(request: OklRequest, id: FromPath[str], data: JSONBody[NewDetector]) -> DetectorView:
    """Give a lesson this pattern in place of any other."""
    with request.curating(id) as (db, lesson):
        changes.attach(db, lesson, data, request.user.name)
        return detector_view(db, lesson)


@delete("/lessons/{id:str}/detector", sync_to_thread=True)
def remove_detector(request: OklRequest, id: FromPath[str]) -> None:
    """Remove it, and draft no other for this lesson."""
    with request.service.write() as db:
        changes.remove(db, require_lesson(db, request.user, id, "maintainer"), request.user.name)


@post("/lessons/{id:str}/detector/enforce", status_code=200, sync_to_thread=True)
def enforce_detector(request: OklRequest, id: FromPath[str], data: JSONBody[EnforceRequest]) -> DetectorView:
    """Set its level. `auto` lets it earn one again."""
    with request.curating(id) as (db, lesson):
        changes.enforce(db, lesson, data.ordered, request.user.name)
        return detector_view(db, lesson)


@post("/lessons/{id:str}/detector/dismiss", status_code=200, sync_to_thread=True)
def dismiss_findings(request: OklRequest, id: FromPath[str], data: JSONBody[DismissRequest]) -> DetectorView:
    """Call its findings on a pull request wrong, or without `pr`, one finding of a local run."""
    with request.curating(id) as (db, lesson):
        findings.dismiss(db, lesson, data.pr, request.user.name, data.reason)
        return detector_view(db, lesson)


@get("/detectors/trials", sync_to_thread=True)
def list_trials(request: OklRequest, repo: FromQuery[str]) -> CheckoutTrials:
    """What `okl learn` needs to backtest the detectors on a checkout's history."""
    with request.service.read() as db:
        return trials_for_checkout(db, require_repo(db, request.user, repo).id)


@post("/detectors/trials", status_code=200, sync_to_thread=True)
def report_trials(request: OklRequest, data: JSONBody[TrialsRequest]) -> list[DetectorView]:
    """Take in what a checkout's history showed."""
    with request.service.write() as db:
        repo = require_repo(db, request.user, data.repo, "maintainer")
        take_from_checkout(db, repo.id, data.found)
        return detectors_of(db, repo.id)
