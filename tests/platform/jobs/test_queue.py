"""Leases, retries and schedules, on both databases."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from okl.base.times import HOUR
from okl.platform.jobs import leases
from okl.platform.jobs.leases import MAX_ATTEMPTS
from okl.platform.jobs.queue import BULK, enqueue
from okl.platform.jobs.registry import JOBS, JobKind, Later
from okl.platform.jobs.worker import Worker


@pytest.fixture
def okl(okl_on_both):
    return okl_on_both


@pytest.fixture
def define(monkeypatch):
    return lambda run, name="test", **options: monkeypatch.setitem(
        JOBS, name, JobKind(run, "core", **options)
    )


@pytest.fixture
def ran(define):
    keys = []
    define(lambda _, some: keys.extend(some))
    return keys


def ask(okl, *keys, **options):
    with okl.service.write() as db:
        for key in keys:
            enqueue(db, "test", key, **options)


def take(okl):
    with okl.service.write() as db:
        return leases.take(db, "core")


def test_requests_for_one_key_become_one_job(okl, ran):
    ask(okl, "a", "a", "b")
    ask(okl, "a")
    assert okl.get("/status")["pending"] == 2
    okl.settle()
    assert (ran, okl.get("/status")["pending"]) == (["a", "b"], 0)


def test_a_rolled_back_transaction_leaves_no_job(okl, ran):
    with pytest.raises(ZeroDivisionError), okl.service.write() as db:
        enqueue(db, "test", "a")
        raise ZeroDivisionError
    okl.settle()
    assert ran == []


def test_a_job_asked_for_while_it_runs_runs_again_afterwards(okl, ran):
    ask(okl, "a")
    lease = take(okl)
    ask(okl, "a")
    assert take(okl) is None
    with okl.service.write() as db:
        leases.finish(db, lease)
    okl.settle()
    assert ran == ["a"]


def test_live_work_goes_before_bulk_work_and_all_that_it_leads_to(okl, define):
    ran = []

    def run(service, keys):
        ran.extend(keys)
        if keys == ["old"]:
            ask(okl, "child of old")
            ask(okl, "urgent", priority=0)

    define(run)
    ask(okl, "old", priority=BULK)
    ask(okl, "new")
    okl.settle()
    assert ran == ["new", "old", "urgent", "child of old"]


def test_one_bad_job_fails_alone_and_visibly_and_can_be_retried(okl, define):
    done, broken = [], {"bad"}

    def run(_, keys):
        if broken & set(keys):
            raise ValueError("password=hunter2hunter2 did not work")
        done.extend(keys)

    define(run, batch=10)
    ask(okl, "a", "bad", "c")
    okl.settle(allow_errors=True)
    assert (done, okl.get("/jobs/failed")) == (["a", "c"], [])
    for _ in range(MAX_ATTEMPTS - 1):
        okl.advance(100, allow_errors=True)
    [failed] = okl.get("/jobs/failed")
    assert (failed["key"], failed["error"]) == ("bad", "ValueError: password=[redacted] did not work")
    assert [okl.get("/status")[count] for count in ("pending", "failed")] == [0, 1]
    broken.clear()
    assert okl.post("/jobs/retry", {"id": failed["id"]}) == {"retried": 1}
    okl.settle()
    assert (done, okl.get("/status")["failed"]) == (["a", "c", "bad"], 0)


def test_an_abandoned_lease_runs_out_and_its_holder_loses_its_say(okl, ran):
    ask(okl, "a")
    abandoned = take(okl)
    okl.ahead += 59
    assert take(okl) is None
    okl.ahead += 2
    assert take(okl).attempt == 2
    with okl.service.write() as db:
        leases.finish(db, abandoned)
    assert okl.get("/status")["pending"] == 1


def test_a_job_that_kills_every_worker_is_given_up(okl, ran):
    ask(okl, "a")
    for _ in range(MAX_ATTEMPTS):
        assert take(okl)
        okl.ahead += 61
    okl.settle(allow_errors=True)
    assert (ran, "died or hung" in okl.get("/jobs/failed")[0]["error"]) == ([], True)


def test_a_heartbeat_keeps_a_slow_jobs_lease(okl, define):
    worker, stolen = Worker(okl.service), []

    def slow(*_):
        for _ in range(3):
            okl.ahead += 50
            worker.heartbeat()
            stolen.append(take(okl))

    define(slow)
    ask(okl, "a")
    worker.drain("core")
    assert (stolen, okl.get("/status")["workers"]) == ([None] * 3, 1)


def test_postponing_costs_no_attempt(okl, define):
    def limited(service, _):
        raise Later(service.clock() + 10)

    define(limited)
    ask(okl, "a")
    for _ in range(MAX_ATTEMPTS + 2):
        okl.advance(11)
    assert [okl.get("/status")[count] for count in ("pending", "failed")] == [1, 0]


def test_a_timer_waits_and_is_not_pending(okl, ran):
    ask(okl, "a", at=okl.service.clock() + HOUR)
    okl.settle()
    assert (ran, okl.get("/status")["pending"]) == ([], 0)
    okl.advance(HOUR)
    assert ran == ["a"]


def test_a_schedule_runs_once_a_turn(okl, define):
    turns = []
    define(lambda *_: turns.append(1), every=HOUR)
    for seconds in (0, 1, HOUR - 100, 200):
        okl.advance(seconds)
    assert len(turns) == 2


def test_workers_side_by_side_run_each_job_once(okl, ran):
    ask(okl, *range(60))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: Worker(okl.service).drain("core"), range(4)))
    assert sorted(map(int, ran)) == list(range(60))
