import pytest

from clients.conversation import CLIENTS, EVERY_CLIENT


@pytest.fixture(params=CLIENTS)
def client(request, home):
    """Each real client in turn. One that cannot be had fails the test."""
    return EVERY_CLIENT[request.param](home)
