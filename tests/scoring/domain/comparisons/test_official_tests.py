"""Challenges whose protocol is a side-by-side test, from their answers to a verified release."""

import pytest
from django.urls import reverse

import humdial
from annotation.domain.crowds.terms import set_terms
from annotation.domain.panel.lifecycle import open_study
from annotation.domain.panel.raters import exclude_rater
from annotation.domain.trials.plans import protocol_study
from challenge.common.problems import InputError
from challenge.models import Response
from humdial.demo.answers import simulate_answers
from scoring.domain.amendments import preview_amendment
from scoring.domain.comparisons.live import study_results
from scoring.domain.comparisons.sizes import sizes_of
from scoring.domain.errata.changes import preview_errata
from scoring.domain.errata.withdrawals import withdraw_items
from scoring.domain.exclusion_preview import preview_change
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.publication import publish_release
from scoring.domain.results_cache import current_results
from scoring.maths.comparisons.planning import least_share
from tests.fixtures.comparisons import STRENGTHS, listening_challenge, named_raters
from tests.fixtures.releases import exported, files_of, repacked, replacing
from tests.fixtures.studies import configure


def answered(protocol, strengths=STRENGTHS, **options):
    challenge = listening_challenge(protocol, items=6)
    study = configure(protocol_study(challenge), ratings_per_clip=4)
    simulate_answers(study, strengths, raters := named_raters(challenge), **options)
    return challenge, study, raters


@pytest.mark.parametrize("protocol", ["preference", "cmos", "mushra"])
def test_leaderboard_pages_exports_and_release_tell_the_same(db, protocol, tmp_path, client_of, django_user_model):
    challenge, study, raters = answered(protocol)
    preview = preview_change(raters[0])
    exclude_rater(raters[0], by=None, reason="Listener0 did not listen.")
    figures = study_results(study).figures(study.dimensions[0])
    ranked = [each for each in figures.systems if each.rank]
    standings = current_results(challenge).results.standings
    assert [(s.team, s.figure("final").value, s.rank_range) for s in standings] == [
        (each.system, each.value, each.rank_range) for each in ranked
    ]
    assert standings[0].team == "Basalt"
    foretold = {team.team: team.changes[0].after for team in preview.teams}
    assert foretold == {s.team: s.figure("final").value for s in standings} and preview.ratings

    with pytest.raises(InputError, match="outstanding"):
        freeze_release(challenge)
    publish_release(release := freeze_release(challenge, accept_unscored="A rater was excluded."))
    assert not any("Listener" in text for text in files_of(release).values())
    (archive := tmp_path / "release.zip").write_bytes(release.archive.open().read())
    assert humdial.verify(archive).differences == []
    assert f"|ratings:{study_results(study).comparison.answered}|" in release.signature
    assert "Provisional" in str(humdial.preferences(archive).warnings[0])
    sources = [archive]
    for suffix, sheet in (("xlsx", ""), ("json", ""), ("csv", "comparisons")):
        sources.append(tmp_path / f"export.{suffix}")
        sources[-1].write_bytes(exported(challenge, suffix, sheet))
    for source in sources:
        (group,) = humdial.preferences(source).groups
        assert (group.systems, group.pairs) == (figures.systems, figures.pairs), source.name
        with pytest.raises(InputError, match="humdial preferences"):
            humdial.agreement(source)

    organizer, slug = client_of(django_user_model.objects.create_superuser("boss")), challenge.slug
    for page in (
        "leaderboard",
        *(f"leaderboard-{tab}" for tab in ("uncertainty", "sensitivity", "planner")),
    ):
        assert organizer.get(reverse(page, args=[slug])).status_code == 200
    assert organizer.get(reverse("leaderboard-team", args=[slug, challenge.teams.first().pk])).status_code == 200
    for page in ("side-by-side-official", "leaderboard-compare", "public-leaderboard"):
        assert "Win matrix" in organizer.get(reverse(page, args=[slug]), follow=True).text
    assert all(exported(challenge, suffix) for suffix in ("html", "zip", "tex", "md"))
    offered = organizer.get(reverse("exports", args=[slug])).context["sheets"]
    assert "comparisons" in offered and "ratings" not in offered


def test_verify_finds_an_altered_answer_and_an_altered_figure(db, tmp_path):
    challenge, _, _ = answered("preference")
    (archive := tmp_path / "release.zip").write_bytes(freeze_release(challenge).archive.read())
    for edit in (
        replacing("evidence/comparisons.jsonl", b'"scores": [1.0]', b'"scores": [-1.0]'),
        replacing("figures/comparisons.json", b'"wins": ', b'"wins": 1'),
    ):
        differences = humdial.verify(repacked(archive, edit, rehash=True)).differences
        assert any("figures/comparisons.json / " in str(each) for each in differences)


def test_the_cached_leaderboard_follows_a_change_to_one_team(db):
    challenge, _, _ = answered("preference")
    before = current_results(challenge).results.standing("Basalt").final
    challenge.teams.filter(name="Basalt").update(name="Granite")
    Response.objects.filter(team__name="Cinder", item__key="s0").update(faults=["missing"])
    results = current_results(challenge).results
    assert (results.standing("Granite").final, {d.first for d in results.differences} >= {"Granite"}) == (before, True)
    assert any("Cinder (1)" in str(note.message) and note.warning for note in results.notes)


def test_a_preview_counts_the_answers_that_a_change_touches(db):
    challenge, _, _ = answered("preference")  # 6 items, 3 pairs and 4 raters for each
    preview = preview_errata(challenge, lambda: withdraw_items(challenge, [challenge.items.first()], reason="Noise"))
    assert preview.amendment.ratings_out_of_force == 12
    reworded = challenge.protocol_source.replace(challenge.protocol.dimensions[0].question.pick(), "Well?")
    assert preview_amendment(challenge, reworded).ratings_under_old_rubric == 72


def test_a_team_that_never_loses_leaves_no_final_and_the_shares_stand(db):
    challenge, _, _ = answered("preference", {"Cinder": 100})
    results = current_results(challenge).results
    assert {(s.final, s.rank) for s in results.standings} == {(None, None)}
    assert "Cinder never lost or tied" in str(results.standings[0].withheld)
    assert {each.value for each in results.tables[0].figures["Cinder"]["overall"].values()} == {100}


def test_until_it_opens_a_preference_test_says_what_each_size_could_find(db, member, client_of):
    challenge = listening_challenge("preference", items=12)  # 3 pairs, so 36 trials
    study, client = protocol_study(challenge), client_of(member(challenge))

    def planned(place):
        size = sizes_of(study)[place]
        return size.ratings_per_trial, size.answers, size.raters, size.least_share

    assert planned(0) == (3, 108, 3, None)
    named_raters(challenge, 8)
    assert (planned(0), planned(2)[:3]) == ((3, 108, 8, least_share(8, 12, 3, 3)), (10, 360, 10))
    assert set_terms(study, by=None, batch_clips=5).qualifying_clips == 10
    assert planned(0) == (3, 108, 22, least_share(22, 12, 3, 3))

    page = client.get(reverse("side-by-side-results", args=[challenge.slug, study.pk])).text
    assert "As set" in page
    assert not any(reverse(name, args=[challenge.slug]) in page for name in ("runs", "announcements"))
    open_study(study, by=None)
    assert sizes_of(protocol_study(challenge)) == []
