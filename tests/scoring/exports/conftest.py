import pytest

from tests.scoring.exports.scored import score_everything


@pytest.fixture
def scored(track1):
    return score_everything(track1)
