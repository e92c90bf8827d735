"""Nothing acknowledged is lost, whatever dies, hangs or fills up."""

import json
import resource
import signal
import sys

import pytest
import redis as redis_client
from sqlalchemy import func, select

from okl.platform.jobs.tables import Job
from okl.platform.store.engine import connect
from tests.support.deliveries import Pull
from tests.support.harness import SECRET, TOKEN, Deployment
from tests.support.servers import Postgres, wait_until


def story(count, start=0):
    for number in range(start, start + count):
        pull = Pull(f"acme/shop{number % 4}", number + 1)
        yield from [
            pull.comment(f"/okl remember Use `new_call{number}()`, not `old_call{number}()`."),
            pull.merge(),
        ]


def deliver(okl, deliveries):
    assert {okl.deliver(each).status_code for each in deliveries} == {202}


def learned(okl):
    okl.settle()
    return sorted(
        s["pr"]
        for repo in okl.get("/repos")
        for each in okl.lessons(repo, state="active")
        for s in each["sources"]
    )


@pytest.fixture
def celery(postgres, redis):
    return {"OKL_DATABASE_URL": postgres.new_database(), "OKL_REDIS_URL": redis.url, "OKL_LEASE_SECONDS": "4"}


def test_killing_the_embedded_service_mid_job_loses_nothing(server):
    for start in (0, 40, 80):
        deliver(server, story(40, start))
        server.kill()
        server.start_web()
    assert learned(server) == list(range(1, 121))


def test_killing_four_celery_workers_mid_job_loses_nothing(tmp_path, celery):
    engine = connect(celery["OKL_DATABASE_URL"])

    def jobs_under_way():
        with engine.connect() as connection:
            return connection.scalar(select(func.count(Job.lease)))

    with Deployment(tmp_path, workers=0, **celery) as okl:
        deliver(okl, story(120))
        for generation in ("first", "second"):
            for number in range(4):
                okl.start(f"{generation}{number}", "worker")
            if generation == "first":
                wait_until(jobs_under_way, "a job to start")
                for number in range(4):
                    okl.kill(f"first{number}")
                assert okl.get("/status")["pending"]
        assert learned(okl) == list(range(1, 121))
        assert okl.kill("second0", signal.SIGTERM) == 0
    engine.dispose()


def test_redis_flushed_hung_or_restarted_delays_nothing_but_the_work(tmp_path, celery, redis):
    with Deployment(tmp_path, **celery) as okl:
        okl.send(*story(2))
        deliver(okl, story(2, 2))
        redis_client.Redis(port=redis.port).flushall()
        okl.settle()
        redis.hang()
        deliver(okl, story(2, 4))
        redis.stop()
        deliver(okl, story(2, 6))
        redis.start()
        assert learned(okl) == list(range(1, 9))


def test_while_postgresql_restarts_deliveries_are_refused_and_then_taken(tmp_path, redis):
    postgres = Postgres()
    postgres.start()
    settings = {
        "OKL_DATABASE_URL": postgres.new_database(),
        "OKL_REDIS_URL": redis.url,
        "OKL_LEASE_SECONDS": "4",
    }
    try:
        with Deployment(tmp_path, **settings) as okl:
            okl.send(*story(1))
            deliver(okl, story(20, 1))
            postgres.stop()
            later = list(story(1, 21))
            refusals = [okl.deliver(later[0]).status_code, okl.http.get(f"{okl.url}/healthz").status_code]
            postgres.start()
            assert refusals == [503, 503]
            deliver(okl, later)
            assert learned(okl) == list(range(1, 23))
    finally:
        postgres.remove()


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process with prlimit")
def test_with_no_room_to_write_deliveries_are_refused_and_then_taken(server):
    server.send(*story(1))
    process, later = server.processes["web"].pid, list(story(1, 1))
    usual = resource.prlimit(process, resource.RLIMIT_FSIZE)
    resource.prlimit(process, resource.RLIMIT_FSIZE, (0, usual[1]))
    assert server.deliver(later[0]).status_code == 503
    resource.prlimit(process, resource.RLIMIT_FSIZE, usual)
    deliver(server, later)
    assert learned(server) == [1, 2]


def test_logs_are_structured_and_hold_the_delivery_id_but_no_secret(tmp_path):
    with Deployment(tmp_path, OKL_LOG_FORMAT="json", OKL_LOG_LEVEL="debug") as okl:
        okl.send(delivery := Pull("acme/shop", 1).comment("Never commit ghp_" + "a1" * 18))
        metrics = okl.http.get(f"{okl.url}/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text
        log = okl.log()
    lines = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    assert delivery["delivery"] in [line.get("delivery") for line in lines]
    assert not any(secret in log for secret in ("ghp_", TOKEN, SECRET))
    assert 'okl_request_seconds_count{route="/webhooks/github",status="202"} 1.0' in metrics
    assert "okl_jobs_failed 0.0" in metrics and "okl_queue_age_seconds" in metrics
