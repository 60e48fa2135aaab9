import pytest

from annotation.domain.panel.invitations import invite_rater
from annotation.maths.simulation import Habit
from tests.fixtures.panels import rated_study
from tests.fixtures.studies import make_study


def address(rater):
    return f"/api/v1/challenges/{rater.challenge.slug}/raters/{rater.pk}/"


@pytest.mark.parametrize(
    ("held_by", "undo", "state"),
    [
        ("pause", {"excluded": False}, "paused"),
        ("pause", {"state": "active"}, "active"),
        ("revocation", {"excluded": False}, "paused"),
        ("revocation", {"state": "active"}, "paused"),
    ],
)
def test_undoing_an_exclusion_ends_no_revocation_and_a_pause_only_on_request(api_of, member, held_by, undo, state):
    challenge = make_study(teams=0, items=0).challenge
    api, url = api_of(member(challenge)), address(invite_rater(challenge, "Ann", "en", by=None).rater)
    api.patch(url, {"state": "paused"}) if held_by == "pause" else api.delete(url + "link/")
    assert api.patch(url, {"excluded": True, "reason": "Careless."}, format="json").json()["state"] == "excluded"
    assert api.patch(url, {"reason": "Nothing else."}).json()["state"] == "excluded"
    assert api.patch(url, {**undo, "reason": "A mistake."}, format="json").json()["state"] == state


def test_flags_are_listed_dismissed_and_brought_back(api_of, member):
    study, (rater, *_) = rated_study([Habit.HONEST] * 3)
    rater.assignments.update(listened_seconds=1)
    organizer = member(study.challenge)
    api, url = api_of(organizer), address(rater) + "flags/"

    def flags():
        return [(flag["study"], flag["key"], flag["dismissal"]) for flag in api.get(url).json()]

    assert api.post(url, {"reason": "Fine.", "keys": ["gold"]}, format="json").status_code == 400
    dismissal = api.post(url, {"reason": "Fine."}).json()
    assert (dismissal["author"], flags()) == (str(organizer), [(study.pk, "hasty", dismissal["id"])])
    assert api.patch(url, {"dismissal": dismissal["id"]}).json()["lifted_at"]
    assert flags() == [(study.pk, "hasty", None)]


def test_an_invitation_sent_again_with_its_key_gives_the_same_link(api_of, member):
    challenge = make_study(teams=0, items=0).challenge
    api, url = api_of(member(challenge)), f"/api/v1/challenges/{challenge.slug}/raters/"
    first, again = (
        api.post(url, {"name": "Ann", "language": "en"}, format="json", headers={"Idempotency-Key": "k" * 32})
        for _ in range(2)
    )
    assert (again.status_code, again.json()) == (201, first.json())


def test_importing_the_same_upload_of_ratings_again_gives_the_first_job(api_of, member):
    challenge = make_study(teams=1, items=1).challenge
    api, base = api_of(member(challenge)), f"/api/v1/challenges/{challenge.slug}/"
    table = b"rater,system,item,language,dimension,score\n"
    upload = api.post(base + "uploads/", {"name": "ratings.csv", "size": len(table)}).json()["id"]
    api.patch(
        f"{base}uploads/{upload}/", table, content_type="application/octet-stream", headers={"Upload-Offset": "0"}
    )
    first, again = (api.post(base + "ratings/", {"upload": upload}) for _ in range(2))
    assert (again.status_code, again.json()["id"]) == (202, first.json()["id"])
