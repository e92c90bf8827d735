import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest
from sqlalchemy import func, select

from okl.base.times import DAY
from okl.records.inbox.receive import LARGEST_DELIVERY, is_signed
from okl.records.inbox.tables import Delivery
from tests.support.deliveries import ADVICE, Pull
from tests.support.harness import signed
from tests.support.servers import wait_until

EVENT = "pull_request_review_comment"


def stored(okl):
    with okl.service.read() as db:
        return db.scalar(select(func.count(Delivery.id)))


def body_of(comment=ADVICE, **extra):
    return json.dumps(Pull("acme/shop", 1).comment(comment)["payload"] | extra, ensure_ascii=False).encode()


def test_githubs_published_signature_is_accepted():
    digest = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert is_signed(b"Hello, World!", f"sha256={digest}", "It's a Secret to Everybody")


@pytest.mark.parametrize("signature", [None, "", "sha256=00", "sha1=00"])
def test_a_bad_signature_stores_nothing(okl, signature):
    headers = {"X-GitHub-Event": EVENT} | ({} if signature is None else {"X-Hub-Signature-256": signature})
    assert (okl.webhook(body_of(), headers).status_code, stored(okl)) == (401, 0)


def test_a_delivery_is_committed_before_the_answer_and_only_once(okl_on_both):
    okl, delivery = okl_on_both, Pull("acme/shop", 1).comment(ADVICE)
    assert [okl.deliver(delivery).status_code for _ in range(2)] == [202, 202]
    assert (stored(okl), okl.get("/status")["pending"]) == (1, 1)
    okl.send(delivery | {"delivery": "from-a-second-hook"})
    assert (okl.get("/status")["review_comments"], len(okl.lessons())) == (1, 1)


def test_a_form_body_is_read_like_json(okl):
    body = urlencode({"payload": body_of("/okl remember Écris les tests d'abord & vite + bien")}).encode()
    okl.webhook(body, signed(body, EVENT) | {"Content-Type": "application/x-www-form-urlencoded"})
    okl.settle()
    assert okl.lessons()[0]["title"] == "Écris les tests d'abord & vite + bien"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"{not json", "not a valid"),
        (b"[]", "Expected `object`"),
        (b'{"action": "\xff"}', "not a valid"),
        (body_of(pull_request=None), "pull_request"),
        (body_of(repository=None), "names no repository"),
        (body_of().replace(b'"number": 1', b'"number": 1' + b"0" * 30), "number"),
        (b'{"a":' + b"[" * 100_000, "nested too deeply"),
    ],
    ids=range(7),
)
def test_a_malformed_body_is_refused_with_its_cause(okl, body, cause):
    reply = okl.webhook(body, signed(body, EVENT))
    assert (reply.status_code, cause in reply.json()["detail"], stored(okl)) == (400, True, 0)


def test_githubs_largest_body_is_taken_and_a_larger_one_refused(okl):
    room = LARGEST_DELIVERY - len(body_of(padding="")) - 10
    for size, status in [(room, 202), (room + 100, 413)]:
        body = body_of(padding="x" * size)
        assert okl.webhook(body, signed(body, EVENT)).status_code == status
    okl.settle()
    assert okl.states() == ["quarantined"]


@pytest.mark.parametrize(
    ("event", "body"), [("ping", b"{}"), ("star", b"{}"), ("pull_request", b'{"action":"labeled"}')]
)
def test_unused_events_are_ignored_politely(okl, event, body):
    reply = okl.webhook(body, signed(body, event))
    assert (reply.status_code, reply.json(), stored(okl)) == (202, {"result": "ignored"}, 0)


def test_payloads_are_pruned_once_handled_and_old(okl):
    okl.send(Pull("acme/shop", 1).comment(ADVICE))
    okl.advance(6 * DAY)
    assert stored(okl) == 1
    okl.advance(2 * DAY)
    assert (stored(okl), okl.states()) == (0, ["quarantined"])


def test_a_delivery_waits_for_another_writer_while_other_requests_are_answered(okl):
    with ThreadPoolExecutor(1) as pool:
        with okl.service.write():
            reply = pool.submit(okl.deliver, Pull("acme/shop", 1).comment(ADVICE))
            wait_until(lambda: okl.service.arrivals)
            assert okl.get("/status")["pending"] == 0
        assert (reply.result().status_code, stored(okl)) == (202, 1)
