"""Forget sessions and links that have expired, and the sessions of people who were erased."""

from sqlalchemy import delete

from okl.admin.sessions.tables import BrowserSession, SignInLink
from okl.base.times import HOUR
from okl.platform.jobs.registry import every
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.erasure import PersonErased


@every(HOUR, "sessions.prune")
def prune(service: Service) -> None:
    with service.write() as db:
        db.execute(delete(BrowserSession).where(BrowserSession.expires_at < db.now))
        db.execute(delete(SignInLink).where(SignInLink.expires_at < db.now))


def sign_out_erased(db: Db, event: PersonErased) -> None:
    db.execute(delete(BrowserSession).where(BrowserSession.login == event.login))
