"""Jobs, workers, deliveries and tokens. For admins."""

from litestar import Router
from msgspec import Struct

from app.dashboard.replies import Notice, Reply, done, page
from app.dashboard.templating import counted
from app.dashboard.visit import Visit, shows, takes
from okl.access.principal import Role
from okl.access.tokens import issue_token, list_tokens, revoke_token
from okl.errors import Invalid
from okl.github.status import rate_limits
from okl.inbox.overview import recent_deliveries
from okl.operations.erasure import erase_person
from okl.repos.registry import GitHubId
from okl.work.overview import failed_jobs, queue_counts, retry_failed, workers


class Retrying(Struct):
    job: GitHubId | None = None


class NewToken(Struct):
    name: str
    role: Role


@shows("/operations")
def show(request: Visit) -> Reply:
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


@takes("/operations/retry")
def retry(request: Visit) -> Reply:
    with request.service.write() as db:
        retried = retry_failed(db, request.read(Retrying).job)
    return done(request, f"Queued {counted(retried, 'job')} again.")


@takes("/operations/erase-person")
def erase(request: Visit) -> Reply:
    if request.text("confirm").strip().lower() != request.text("login").strip().lower():
        raise Invalid("The two logins differ. Nothing was erased.")
    return done(
        request, f"Erased {counted(erase_person(request.service, request.text('login')), 'comment')}."
    )


@shows("/tokens")
def tokens(request: Visit) -> Reply:
    with request.service.read() as db:
        return page(request, "tokens", tokens=list_tokens(db))


@takes("/tokens")
def issue(request: Visit) -> Reply:
    asked, repos = request.read(NewToken), request.text("repos").replace(",", " ").split()
    if repos and "everywhere" in request.sent:
        raise Invalid("Either name repositories or tick “every repository”, not both.")
    everywhere = "everywhere" in request.sent or (asked.role == "admin" and not repos)
    with request.service.write() as db:
        secret = issue_token(db, asked.name, asked.role, None if everywhere else repos)
    return done(
        request, Notice(f"Copy the token for {asked.name} now. It is shown this once.", secret=secret)
    )


@takes("/tokens/revoke")
def revoke(request: Visit) -> Reply:
    with request.service.write() as db:
        revoke_token(db, name := request.text("name"))
    return done(request, f"Revoked {name}, and ended its sessions.")


routes = [Router("/", route_handlers=[show, retry, erase, tokens, issue, revoke], opt={"role": "admin"})]
