"""POST /webhooks/github: verify, commit to the inbox, and only then answer."""

import asyncio
import time
from urllib.parse import parse_qsl

from litestar import post

from app.request import NO_TOKEN, OklRequest
from okl.base.errors import Invalid, TooLarge, Unauthenticated
from okl.platform.service import Service
from okl.records.inbox.receive import LARGEST_DELIVERY, Checked, check, is_signed, store
from okl.remote.github.connection import webhook_secret

# Form encoding can triple a payload.
_LARGEST_BODY = 3 * LARGEST_DELIVERY
_QUICK_SECONDS = 0.002


class Committer:
    """Deliveries that arrive while one commit is under way share the next, and so its wait for the disk."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._waiting: list[tuple[Checked, asyncio.Future[None]]] = []
        self._seconds_each = 0.0  # in the latest commit
        self._task: asyncio.Task[None] | None = None

    async def commit(self, delivery: Checked) -> None:
        self._service.arrivals.append(time.monotonic())
        self._waiting.append((delivery, stored := asyncio.get_running_loop().create_future()))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._commit_waiting())
        await stored

    async def _commit_waiting(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            failure = None
            try:
                await self._store_soon([delivery for delivery, _ in batch])
            except Exception as error:  # each sender must hear of it
                failure = error
            for _, stored in batch:
                if not stored.done():
                    stored.set_exception(failure) if failure else stored.set_result(None)

    async def _store_soon(self, deliveries: list[Checked]) -> None:
        """On a quick disk, a thread would cost as much as the commit. On a slow one, briefings must not wait."""
        with self._service.free_to_write() as is_free:
            if is_free and self._seconds_each < _QUICK_SECONDS:
                self._store(deliveries)
                return
        await asyncio.to_thread(self._store, deliveries)

    def _store(self, deliveries: list[Checked]) -> None:
        started = time.monotonic()
        with self._service.write() as db:
            store(db, deliveries, live=True)
        self._seconds_each = (time.monotonic() - started) / len(deliveries)


@post(
    "/webhooks/github",
    status_code=202,
    opt=NO_TOKEN,
    request_max_body_size=_LARGEST_BODY,
    include_in_schema=False,
)
async def receive_delivery(request: OklRequest) -> dict[str, str]:
    headers = request.headers
    is_form = headers.get("content-type", "").startswith("application/x-www-form-urlencoded")
    if not (signature := headers.get("x-hub-signature-256")):
        raise Unauthenticated("The delivery is not signed. Give the webhook a secret on GitHub.")
    if not is_form and (request.content_length or 0) > LARGEST_DELIVERY:
        raise TooLarge("The body is larger than GitHub's limit of 25 MB.")
    body = await request.body()
    if not await _is_ours(request.service, body, signature):
        raise Unauthenticated("The signature does not match. Check the webhook's secret.")
    if not (event := headers.get("x-github-event")):
        raise Invalid("The header X-GitHub-Event is missing.")
    delivery = check(event, headers.get("x-github-delivery", ""), _form_payload(body) if is_form else body)
    if delivery is None:
        return {"result": "ignored"}
    await request.app.state.committer.commit(delivery)
    return {"result": "stored"}


async def _is_ours(service: Service, body: bytes, signature: str) -> bool:
    """An App made by the manifest flow signs with a secret of GitHub's choosing."""
    if is_signed(body, signature, service.settings.webhook_secret):
        return True
    secret = await asyncio.to_thread(_app_secret, service)
    return bool(secret and is_signed(body, signature, secret))


def _app_secret(service: Service) -> str | None:
    with service.read() as db:
        return webhook_secret(db)


def _form_payload(body: bytes) -> bytes:
    # Latin-1 maps bytes to characters one to one, so the JSON's own UTF-8 comes through untouched.
    if (payload := dict(parse_qsl(body.decode("latin-1"), encoding="latin-1")).get("payload")) is None:
        raise Invalid("The form has no `payload` field.")
    return payload.encode("latin-1")
