import pytest

from annotation.domain.panel.raters import exclude_rater
from annotation.domain.ratings import NewRating, record_ratings
from scoring.domain.exclusion_preview import preview_change
from tests.fixtures.studies import D2, D3, add_rater, make_study

pytestmark = pytest.mark.django_db


def naturalness(preview):
    column = [each.dimensions for each in preview.columns].index((D3,))
    return {team.team: (team.changes[column].before, team.changes[column].after) for team in preview.teams}


def test_the_preview_gives_each_teams_scores_both_ways_and_changes_nothing():
    study = make_study(teams=2, items=2)
    fair, partial = add_rater(study), add_rater(study)
    for clip in study.clips.all():
        favoured = 5 if clip.team.name == "Aurora" else 1
        record_ratings(study, [NewRating(fair, clip, {D3: 3}), NewRating(partial, clip, {D2: 3, D3: favoured})])

    preview = preview_change(partial)
    assert naturalness(preview) == {"Aurora": (4, 3), "Basalt": (2, 3)}
    assert (preview.ratings, preview.only_rated_by_them) == (8, 4)
    assert not study.challenge.exclusions.exists()

    exclude_rater(partial, "favours a team", by=None)
    assert naturalness(preview_change(partial)) == {"Aurora": (3, 4), "Basalt": (3, 2)}


def test_sending_the_form_twice_does_not_undo_the_exclusion(member, client_of):
    study = make_study()
    rater, client = add_rater(study), client_of(member(study.challenge))
    url = f"/c/{study.challenge.slug}/raters/{rater.pk}/exclusion/"
    client.post(url, {"reason": "careless"})
    assert "excluded already" in client.post(url, {"reason": "careless"}).text
    client.post(url, {"reason": "a mistake", "restore": ""})
    rater.refresh_from_db()
    assert rater.state == "active"


def test_the_page_rounds_as_the_leaderboard_does(member, client_of):
    study = make_study(teams=1, items=8)
    stays, goes = add_rater(study), add_rater(study)
    for number, clip in enumerate(study.clips.all()):
        record_ratings(study, [NewRating(stays, clip, {D3: 4 if number else 5}), NewRating(goes, clip, {D3: 1})])
    page = client_of(member(study.challenge)).get(f"/c/{study.challenge.slug}/raters/{goes.pk}/exclusion/")
    assert "2.56 → 4.13" in page.text
    assert "+1.563" in page.text
