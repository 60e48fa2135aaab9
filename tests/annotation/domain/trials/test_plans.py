from collections import Counter

import pytest
from django.db import IntegrityError

from annotation.domain.trials.answers import active_trials, plan_of
from annotation.domain.trials.plans import Design, create_comparison
from annotation.models import Study
from challenge.common.problems import InputError
from tests.fixtures.studies import D2, D3, make_study
from tests.fixtures.trials import make_comparison

pytestmark = [pytest.mark.django_db, pytest.mark.postgresql]


def test_every_pair_gets_the_same_number_of_items_spread_over_the_languages():
    study = make_comparison(teams=3, items=5, languages=("en", "zh"), design={"items": 4, "ratings_per_trial": 2})
    pairs = [("Aurora", "Basalt"), ("Aurora", "Cinder"), ("Basalt", "Cinder")]
    assert Counter((trial.systems, trial.language) for trial in active_trials(study)) == {
        (pair, language): 2 for pair in pairs for language in ("en", "zh")
    }
    assert (study.planned_trials, plan_of(study).wanted) == (12, 24)


def test_a_mushra_trial_holds_every_team_the_hidden_reference_and_two_anchors():
    trials = active_trials(make_comparison("mushra", teams=2, items=2))
    controls = ("(hidden reference)", "(anchor 3.5 kHz)", "(anchor 7 kHz)")
    assert [trial.systems for trial in trials] == [("Aurora", "Basalt", *controls)] * 2


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"method": "rating"}, "one of: preference"),
        ({"items": 5}, "Only 4 items can be compared for Aurora, Basalt"),
        ({"dimensions": ["loudness"]}, "Choose the questions among"),
        ({"method": "mushra", "dimensions": [D2, D3]}, "MUSHRA asks one question"),
        ({"method": "mushra", "with_reference": True}, "Only 0 items"),
        ({"with_reference": True}, "Only MUSHRA has a reference"),
        ({"teams": []}, "at least two teams"),
        ({"languages": ["fr"]}, "Choose the languages"),
        ({"ratings_per_trial": 0}, "from 1 to"),
    ],
)
def test_a_design_that_cannot_be_met_makes_no_study(changes, cause):
    challenge = make_study(teams=2).challenge
    design = Design(**{"method": "cmos", "teams": list(challenge.teams.all()), "dimensions": [D3]} | changes)
    with pytest.raises(InputError, match=cause):
        create_comparison(challenge, design)
    assert challenge.studies.count() == 1


def test_the_database_refuses_a_side_by_side_test_that_would_enter_the_audit():
    study = make_comparison(teams=2, items=1)
    with pytest.raises(IntegrityError):
        Study.objects.filter(pk=study.pk).update(purpose=Study.Purpose.AUDIT)
