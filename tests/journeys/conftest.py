import pytest

from tests.journeys.world import build_world


@pytest.fixture
def world(track1, track2):
    return build_world(track1, track2)
