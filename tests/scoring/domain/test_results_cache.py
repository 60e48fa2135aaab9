import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.apps import apps
from django.db import connection, transaction
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from annotation.domain.kept_rows import BLOCK_WATCHES
from annotation.models import Assignment, Clip, Rating
from benchmarks.simulated_challenge import add_ratings, add_verdicts, build_challenge
from challenge.domain.challenges import create_challenge
from challenge.models import Departure, Revision
from challenge.storage.revisions import install_triggers, read_revisions, remove_triggers
from judging.models import Measurement, Verdict, Withdrawal
from scoring.aggregators.means.aggregator import WeightedMeans
from scoring.domain.evidence import compute_results, gather_snapshot
from scoring.domain.results_cache import current_results
from scoring.domain.watched_tables import WATCHED_TABLES
from tests.fixtures.comparisons import listening_challenge

pytestmark = pytest.mark.postgresql


@pytest.fixture
def challenge(db):
    challenge = build_challenge(2)
    add_verdicts(challenge)
    add_ratings(challenge, panel=3, per_clip=2)
    return challenge


@pytest.fixture
def tallied(monkeypatch):
    """The teams whose other evidence was tallied, and those whose ratings were."""
    calls, tally_unrated, add_ratings = ([], []), WeightedMeans.tally_unrated, WeightedMeans.add_ratings

    def spy_on_evidence(self, snapshot):
        calls[0].extend({row.team for row in [*snapshot.responses, *snapshot.ratings, *snapshot.verdicts]})
        return tally_unrated(self, snapshot)

    def spy_on_ratings(self, unrated, ratings, **options):
        calls[1].append(unrated.team.name)
        return add_ratings(self, unrated, ratings, **options)

    monkeypatch.setattr(WeightedMeans, "tally_unrated", spy_on_evidence)
    monkeypatch.setattr(WeightedMeans, "add_ratings", spy_on_ratings)
    return calls


def rescore(team, score):
    Rating.objects.filter(clip__team__name=team).update(score=score)


def revisions(challenge):
    return read_revisions(challenge, list(challenge.teams.values_list("pk", flat=True)))


def test_a_change_recomputes_its_own_team_and_gives_the_same_results_as_all_anew(challenge, tallied):
    before = current_results(challenge).results
    ranks = [standing.rank for standing in before.standings]
    rescore("Team 1", 1)
    Verdict.objects.filter(response__team__name="Team 2").earliest("pk").delete()

    results = current_results(challenge).results

    assert [sorted(teams[8:]) for teams in tallied] == [["Team 2"], ["Team 1", "Team 2"]]
    assert results == compute_results(challenge) != before
    assert (
        [standing.rank for standing in before.standings]
        == ranks
        != [results.standing(standing.team).rank for standing in before.standings]
    )


def unwatched_tables(challenge):
    with CaptureQueriesContext(connection) as queries:
        gather_snapshot(challenge)
    named = set(re.findall(r'"(\w+)"', " ".join(query["sql"] for query in queries)))
    read = {model for model in apps.get_models(include_auto_created=True) if model._meta.db_table in named}
    assert len(read) > 10
    return read - {watch.model for watch in WATCHED_TABLES if watch not in BLOCK_WATCHES}


def test_every_table_that_scores_are_read_from_is_watched(challenge):
    Verdict.objects.update(status="skipped")  # so that the query for skipped verdicts runs too
    assert not unwatched_tables(challenge)
    # An answer's order is read from its assignment, where it is fixed before the answer is stored.
    assert unwatched_tables(listening_challenge("preference", items=2)) == {Assignment}


def test_any_write_to_a_watched_table_bumps_a_revision(challenge):
    verdict = Verdict.objects.first()
    Withdrawal.objects.create(verdict=verdict, reason="A mistake.")
    Measurement.objects.create(response=verdict.response, scorer="s", values={})
    verdict.response.team.submissions.create(file_name="again.zip")
    Departure.objects.create(team=verdict.response.team, status="ranked", reason="No time.")
    for watch in WATCHED_TABLES:
        if watch in BLOCK_WATCHES:
            continue  # They are no part of a team's revision, and test_kept_ratings.py follows them.
        table, key = watch.model._meta.db_table, watch.model.objects.earliest("pk").pk
        seen = [revisions(challenge)]
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(f"CREATE TEMPORARY TABLE copied AS SELECT * FROM {table} WHERE id = {key}")
            for statement in (
                f"DELETE FROM {table} WHERE id = {key}",
                f"INSERT INTO {table} SELECT * FROM copied",
                f"UPDATE {table} SET id = 999999 WHERE id = {key}",
            ):
                cursor.execute(statement)
                assert revisions(challenge) not in seen, statement
                seen.append(revisions(challenge))
            transaction.set_rollback(True)


def test_handing_out_a_clip_and_changing_another_challenge_keep_the_results(challenge):
    before = current_results(challenge)
    Clip.objects.update(taken=F("taken") + 1)
    create_challenge("Other", challenge.protocol_source).teams.create(name="Team 1")
    assert current_results(challenge) is before


def test_results_that_were_rolled_back_are_never_served(challenge):
    with transaction.atomic():
        rescore("Team 1", 1)
        previewed = current_results(challenge).results
        transaction.set_rollback(True)
    rescore("Team 1", 2)  # A counter would now stand where it stood in the preview.
    assert current_results(challenge).results == compute_results(challenge) != previewed


def test_nothing_is_kept_while_the_triggers_are_away(challenge):
    connection.check_constraints()  # PostgreSQL alters no table that has checks pending.
    remove_triggers()
    before = current_results(challenge).results
    rescore("Team 1", 1)
    assert current_results(challenge).results != before
    install_triggers(WATCHED_TABLES)
    assert current_results(challenge) is current_results(challenge)


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time")
@pytest.mark.optin
def test_writers_of_one_team_do_not_wait_for_each_other_and_each_commit_shows(transactional_db):
    challenge = build_challenge(1)
    team = challenge.teams.first()

    def elsewhere(work):
        def run():
            try:
                with transaction.atomic(), connection.cursor() as cursor:
                    cursor.execute("SET LOCAL lock_timeout = '2s'")
                    return work()
            finally:
                connection.close()

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(run).result()

    def measure(response):
        Measurement.objects.create(response=response, scorer="s", values={})

    first, second, third = team.responses.all()[:3]
    seen = [revisions(challenge)[team.pk]]
    with transaction.atomic():
        measure(first)
        elsewhere(lambda: measure(second))
        seen.append(elsewhere(lambda: revisions(challenge)[team.pk]))
    seen.append(revisions(challenge)[team.pk])
    assert len(set(seen)) == 3
    measure(third)
    assert Revision.objects.filter(scope="team", key=team.pk).count() == 1
