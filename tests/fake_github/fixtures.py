import os

import pytest

from tests.fake_github import FakeGitHub, contract


@pytest.fixture
def github():
    """A fresh GitHub. Where its OpenAPI description is at hand, all of the test's traffic is checked."""
    hub = FakeGitHub()
    yield hub
    hub.close()
    if os.environ.get(contract.VARIABLE):
        assert contract.violations(hub.requests) == []
