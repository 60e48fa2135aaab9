import pytest

from tests.fixtures.scored import score_everything


@pytest.fixture
def scored(track1):
    return score_everything(track1)
