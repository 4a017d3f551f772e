import threading

import pytest

from scoreline.download import client

from mock_publisher import MockPublisher


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """The mock publisher. It is every test's base URL, so no test reaches a real one."""
    with MockPublisher() as server:
        monkeypatch.setenv("SCORELINE_BASE_URL", server.url)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.delenv("SCORELINE_CONTACT", raising=False)
        monkeypatch.chdir(tmp_path)
        threading.Thread(target=server.serve_forever, args=[0.005]).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def sleep_durations(monkeypatch):
    """The seconds of each sleep that the client requests. None of them takes any time."""
    durations = []
    monkeypatch.setattr(client, "sleep", durations.append)
    return durations
