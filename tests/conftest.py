"""Fixtures for the whole suite. A feature's own fixtures are in its folder."""

import os

import pytest
from hypothesis import settings

from tests.support.harness import Deployment, InProcess
from tests.support.servers import Postgres, Redis

pytest_plugins = ["tests.fake_github.fixtures", "tests.support.checkout", "tests.support.model"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so a skip there means that something went untested."""
    report = yield
    if report.skipped and os.environ.get("OKL_TESTS_NO_SKIP"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    server.start()
    yield server
    server.remove()


@pytest.fixture
def redis():
    server = Redis()
    server.start()
    yield server
    server.stop()


@pytest.fixture
def okl(tmp_path):
    """In this process, on SQLite."""
    with InProcess(tmp_path / "home") as running:
        yield running


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    """The settings that choose each database."""
    if request.param == "sqlite":
        return {}
    return {"OKL_DATABASE_URL": request.getfixturevalue("postgres").new_database()}


@pytest.fixture
def okl_on_both(tmp_path, database):
    """In this process, on each database."""
    with InProcess(tmp_path / "home", **database) as running:
        yield running


@pytest.fixture(params=["embedded", "celery"])
def runtime(request):
    """The settings that choose each runtime, for a Deployment."""
    if request.param == "embedded":
        return {}
    database = request.getfixturevalue("postgres").new_database()
    return {"OKL_DATABASE_URL": database, "OKL_REDIS_URL": request.getfixturevalue("redis").url}


@pytest.fixture
def server(tmp_path):
    """A real `okl serve` process."""
    with Deployment(tmp_path / "server") as running:
        yield running


@pytest.fixture(autouse=True)
def _end_briefers(request):
    """A hook with no server leaves a process behind, which ends once its socket is gone."""
    folder = request.getfixturevalue("tmp_path") if "tmp_path" in request.fixturenames else None
    yield
    for address in list(folder.glob("**/briefers/*")) if folder else ():
        address.unlink()
