import pytest

from support.history import Past


@pytest.fixture
def past(home):
    return Past(home)
