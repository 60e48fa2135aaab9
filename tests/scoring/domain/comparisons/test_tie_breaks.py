import json

import pytest
from django.urls import reverse

import humdial
from annotation.domain.panel.lifecycle import change_settings, close_study, open_study
from annotation.domain.panel.raters import exclude_rater
from challenge.common.problems import InputError
from challenge.domain.departures import disqualify_team, reinstate_team
from humdial.demo.answers import simulate_answers
from scoring.domain.comparisons.live import study_results
from scoring.domain.comparisons.tie_breaks import abandon_tie_break, declare_outcome, propose_tie_break
from scoring.domain.errata.withdrawals import withdraw_items
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.freshness import check_freshness
from scoring.domain.releases.publication import publish_release
from scoring.domain.releases.stored import release_record, verify_release
from scoring.domain.result_formats import leaderboard_json
from scoring.domain.results_cache import current_results
from tests.fixtures.browser import serious_accessibility_findings
from tests.fixtures.comparisons import STRENGTHS, break_tie, named_raters, tied_challenge, tied_teams
from tests.fixtures.releases import exported, files_of

pytestmark = pytest.mark.postgresql
OUTCOME = "Basalt is clearly preferred to Aurora."


@pytest.fixture
def tied(db):
    return tied_challenge()


@pytest.fixture
def organizer(tied, client_of, django_user_model):
    return client_of(django_user_model.objects.create_superuser("boss"))


def answer(tie_break, share=1):
    raters = list(tie_break.challenge.raters.filter(name__startswith="Listener")) or named_raters(tie_break.challenge)
    simulate_answers(tie_break.study, STRENGTHS, raters, share=share)
    return raters


def test_only_a_tie_of_the_leaderboard_can_be_broken_and_only_once_at_a_time(tied):
    for names in (["Aurora", "Cinder"], ["Aurora", "Basalt", "Cinder"], ["Aurora"]):
        with pytest.raises(InputError, match="not a statistical tie"):
            propose_tie_break(tied, list(tied.teams.filter(name__in=names).values_list("pk", flat=True)))
    break_tie(tied)
    with pytest.raises(InputError, match="not finished"):
        break_tie(tied)


def test_nothing_tells_who_leads_until_all_planned_answers_are_in_and_declared(tied, organizer):
    official, tie_break = leaderboard_json(current_results(tied).results), break_tie(tied)
    study, api = tie_break.study, f"/api/v1/challenges/{tied.slug}"

    def seen():
        pages = [reverse("leaderboard", args=[tied.slug]), reverse("side-by-side-results", args=[tied.slug, study.pk])]
        return [
            *(OUTCOME in organizer.get(page).text for page in pages),
            bool(organizer.get(f"{api}/preferences/{study.pk}/").json()["results"]["groups"]),
            "systems" in organizer.get(f"{api}/studies/{study.pk}/answers/").text,
            bool(json.loads(exported(tied, "json"))["comparisons"]),
            "scores" in files_of(freeze_release(tied))["evidence/comparisons.jsonl"],
        ]

    answer(tie_break, share=0.9)
    with pytest.raises(InputError, match="there are 45 of 50"):
        declare_outcome(tie_break)
    with pytest.raises(InputError):
        change_settings(study, by=None, ratings_per_clip=4)
    assert not any(seen())
    answer(tie_break)
    with pytest.raises(InputError, match="cannot be abandoned"):
        abandon_tie_break(tie_break)
    assert not any(seen())
    assert check_freshness(tied).latest_warning is None

    assert organizer.post(f"{api}/tie-breaks/1/declare/").json()["state"] == "declared"
    assert check_freshness(tied).latest_warning is not None
    assert all(seen())
    assert leaderboard_json(current_results(tied).results) == official
    with pytest.raises(InputError, match="stays closed"):
        open_study(study, by=None)


def test_a_declared_outcome_outlasts_an_exclusion_and_a_new_name(tied):
    tie_break = break_tie(tied)
    raters = answer(tie_break)
    declare_outcome(tie_break)
    (before,) = study_results(tie_break.study).figures("overall").pairs
    exclude_rater(raters[0], by=None, reason="Disliked the outcome.")
    tied.teams.filter(name="Basalt").update(name="Granite")
    after = study_results(tie_break.study)
    assert vars(after.figures("overall").pairs[0]) == vars(before) | {"first": "Granite"}
    assert after.comparison.tie_break.lapsed == tie_break.study.ratings.filter(rater=raters[0]).count() > 0


def test_a_tie_break_has_no_outcome_while_one_of_its_two_teams_is_out(tied, organizer):
    tie_break, url = break_tie(tied), reverse("leaderboard", args=[tied.slug])
    answer(tie_break)
    declare_outcome(tie_break)
    disqualify_team(tied.teams.get(name="Basalt"), "Two accounts.")
    page = organizer.get(url).text
    assert (OUTCOME in page, "Basalt was disqualified" in page) == (False, True)
    assert not freeze_release(tied).unscored
    reinstate_team(tied.teams.get(name="Basalt"), "A mistake.")
    assert OUTCOME in organizer.get(url).text


def test_an_abandoned_tie_break_and_its_repeat_are_both_public(tied, organizer, client, tmp_path):
    first = break_tie(tied)
    answer(first, share=0.5)
    close_study(first.study, by=None)
    made = organizer.post(f"/api/v1/challenges/{tied.slug}/tie-breaks/", {"teams": tied_teams(tied), "raters": 5})
    second = tied.tie_breaks.get(number=made.json()["number"])
    answer(second)
    declare_outcome(second)
    publish_release(release := freeze_release(tied))
    page = client.get(reverse("public-leaderboard", args=[tied.slug])).text
    assert [text for text in ("abandoned after 25 of 50", "It repeats tie-break 1.", OUTCOME) if text not in page] == []
    (archive := tmp_path / "release.zip").write_bytes(release.archive.open().read())
    assert humdial.verify(archive).differences == []
    assert [group.study for group in humdial.preferences(archive).groups] == ["Tie-break 2"]


@pytest.mark.browser
def test_an_organizer_breaks_a_tie_from_the_leaderboard(transactional_db, page_of, django_user_model):
    tied = tied_challenge()
    page = page_of(django_user_model.objects.create_superuser("boss"))
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(leaderboard := reverse("leaderboard", args=[tied.slug]))
    page.get_by_role("link", name="Break this tie").click()
    page.get_by_role("radio").first.check()
    hours, _share, answers, items, _raters = page.get_by_role("row").nth(1).get_by_role("cell").all_inner_texts()
    assert (hours, answers, items) == ("0.2", "50", "10")
    page.get_by_role("button", name="Plan the tie-break").click()
    page.get_by_role("button", name="Open rating").wait_for()
    answer(tied.tie_breaks.get())
    page.goto(leaderboard)
    page.get_by_role("button", name="Declare the outcome").click()
    page.get_by_text(OUTCOME).wait_for()
    assert page.get_by_role("group", name="Win matrix").get_by_role("row").nth(1).inner_text().split()[:3] == [
        "Basalt",
        "–",
        "▲",
    ]
    assert serious_accessibility_findings(page) == []


def test_a_release_has_the_declared_outcome_whole_after_an_item_is_withdrawn(tied):
    tie_break = break_tie(tied)
    answer(tie_break)
    declare_outcome(tie_break)
    withdraw_items(tied, [tie_break.study.clips.first().item], reason="Noise")
    frozen = freeze_release(tied)
    (released,) = release_record(frozen).snapshot.comparisons
    assert (sum(not each.excluded for each in released.answers), released.tie_break.lapsed) == (50, 5)
    assert verify_release(frozen).intact
