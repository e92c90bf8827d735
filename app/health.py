"""`/healthz`, which answers even when the database does not."""

import asyncio
import threading
from concurrent.futures import Future

from litestar import get
from sqlalchemy import select

from app.request import NO_TOKEN, OklRequest
from okl.base.errors import Unavailable
from okl.platform.service import Service

PATIENCE_SECONDS = 2.0


@get("/healthz", opt=NO_TOKEN)
async def health(request: OklRequest) -> dict[str, str]:
    """200 while the database answers, and otherwise 503."""
    # A frozen database holds its caller for good. So there is one probe at a time, on a thread of its own.
    state = request.app.state
    if "probe" not in state or state.probe.done():
        state.probe = _probe(request.service)
    try:
        await asyncio.wait_for(asyncio.wrap_future(state.probe), PATIENCE_SECONDS)
    except TimeoutError:
        raise Unavailable(f"The database has not answered within {PATIENCE_SECONDS:g} seconds.") from None
    return {"status": "ok"}


def _probe(service: Service) -> Future[None]:
    outcome: Future[None] = Future()
    outcome.set_running_or_notify_cancel()  # so that one caller who gives up does not cancel it for the rest

    def ask() -> None:
        try:
            with service.read() as db:
                db.execute(select(1))
        except Exception as error:  # the caller explains it
            outcome.set_exception(error)
        else:
            outcome.set_result(None)

    threading.Thread(target=ask, name="health", daemon=True).start()
    return outcome
