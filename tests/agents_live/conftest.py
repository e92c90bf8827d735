"""The real agents against a mock model. These tests are collected only under `isolate`: `make test-agents`."""

import os
import socket

import pytest

from tests.agents_live.mock_model import MockModel
from tests.agents_live.user import User

collect_ignore_glob = [] if os.environ.get("OKL_TESTS_ISOLATED") else ["test_*.py"]


def pytest_addoption(parser):
    parser.addoption("--record", action="store_true", help="Renew the files in tests/local/recorded.")


@pytest.fixture
def mock_model():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "Run these tests with `make test-agents`."
    with MockModel() as model:
        yield model


@pytest.fixture
def user(tmp_path, mock_model, monkeypatch):
    user = User(tmp_path, mock_model.url)
    for name, value in user.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(user.checkout)
    return user
