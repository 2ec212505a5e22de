import pytest

from clients.conversation import CLIENTS


@pytest.fixture(params=CLIENTS)
def client(request, home):
    """Each real client in turn. One that cannot be had fails the test."""
    return CLIENTS[request.param](home)
