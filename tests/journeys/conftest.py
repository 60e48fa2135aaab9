import pytest

from tests.fixtures.replay import replayed
from tests.journeys.world import build_world

_build_once = replayed(build_world, with_users=True)


@pytest.fixture
def world(track1, track2):
    return _build_once(track1, track2)
