"""Forget sessions and links that have expired, and the sessions of people who were erased."""

from sqlalchemy import delete

from okl.operations.erasure import PersonErased
from okl.service import Service
from okl.sessions.tables import BrowserSession, SignInLink
from okl.store.session import Db
from okl.times import HOUR
from okl.work.events import on
from okl.work.registry import every


@every(HOUR, "sessions.prune")
def prune(service: Service) -> None:
    with service.write() as db:
        db.execute(delete(BrowserSession).where(BrowserSession.expires_at < db.now))
        db.execute(delete(SignInLink).where(SignInLink.expires_at < db.now))


@on(PersonErased)
def sign_out_erased(db: Db, event: PersonErased) -> None:
    db.execute(delete(BrowserSession).where(BrowserSession.login == event.login))
