"""Jobs, workers and deliveries. For admins."""

from app.dashboard.replies import Reply, done, page
from app.dashboard.request import PageRequest, get, post
from app.dashboard.templating import counted
from app.request_types import RetryRequest
from okl.admin.erasure.person import erase_person
from okl.admin.github.status import rate_limits
from okl.base.errors import Invalid
from okl.platform.jobs.overview import failed_jobs, queue_counts, retry_failed, workers
from okl.records.inbox.overview import recent_deliveries


@get("/operations")
def show(request: PageRequest) -> Reply:
    with request.service.read() as db:
        return page(
            request,
            "operations",
            jobs=queue_counts(db),
            failed=failed_jobs(db, 50),
            workers=workers(db),
            accounts=rate_limits(db),
            deliveries=recent_deliveries(db, 20),
        )


@post("/operations/retry")
def retry(request: PageRequest) -> Reply:
    with request.service.write() as db:
        retried = retry_failed(db, request.read(RetryRequest).id)
    return done(request, f"Queued {counted(retried, 'job')} again.")


@post("/operations/erase-person")
def erase(request: PageRequest) -> Reply:
    if request.text("confirm").strip().lower() != request.text("login").strip().lower():
        raise Invalid("The two logins differ. Nothing was erased.")
    return done(
        request, f"Erased {counted(erase_person(request.service, request.text('login')), 'comment')}."
    )
