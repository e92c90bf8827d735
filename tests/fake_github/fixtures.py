import os

import pytest

from tests.fake_github import FakeGitHub, contract
from tests.fake_github.scene import Scene


@pytest.fixture
def github():
    """A fresh GitHub. Where its OpenAPI description is at hand, all of the test's traffic is checked."""
    hub = FakeGitHub()
    yield hub
    hub.close()
    if os.environ.get(contract.VARIABLE):
        assert contract.violations(hub.requests) == []


@pytest.fixture
def connected(okl, github):
    """okl as an App that is installed on acme/shop and gets its webhooks."""
    return Scene(okl, github).connect_app()


@pytest.fixture
def polling(okl, github):
    """okl with an admin's personal token for acme/shop, and no webhooks."""
    return Scene(okl, github).connect_token()
