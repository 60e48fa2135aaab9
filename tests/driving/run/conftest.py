import pytest

from benchmarks.harness.stand_in_chat import StandInChat
from humdial.library.driving import drive
from tests.fixtures.tiny_testsets import KEY, in_the_users_language, write_dialogues


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("HUMDIAL_SYSTEM_KEY", KEY)
    monkeypatch.setattr("challenge.services.retries.EXTRA_SECONDS_BY_TRY", (0,))
    monkeypatch.setattr("driving.run.sessions.LONGEST_PAUSE_SECONDS", 0.01)
    with StandInChat(key=KEY, words=in_the_users_language) as chat:
        yield chat


@pytest.fixture
def dialogues(tmp_path):
    return write_dialogues(tmp_path / "testset")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(server, dialogues, out):
    """Drives the stand-in through Track I, one dialogue at a time."""
    usual = {"protocol": "humdial-track1", "kind": "chat", "url": server.url, "model": "stand-in", "concurrency": 1}
    return lambda testset=dialogues, **settings: drive(testset, out, **usual | settings)
