import pytest

from tests.code.conftest import shop as shop


@pytest.fixture
def as_agent(monkeypatch):
    """Call it to go on in a client's shell, and with False to leave that."""
    return lambda on=True: monkeypatch.setenv("CLAUDECODE", "1" if on else "")
