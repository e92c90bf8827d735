import pytest

from tests.support.reader import Reader


@pytest.fixture
def reader(okl):
    return Reader(okl)
