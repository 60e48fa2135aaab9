"""Another connection commits a change in the middle of the reading."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.storage import default_storage
from django.db import connection, transaction

from annotation.domain.panel.raters import exclude_rater
from challenge.common.problems import InputError
from challenge.models import Challenge
from scoring.domain.exports.live_record import gather_record
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.stored import release_record, verify_release
from tests.fixtures.releases import files_of

pytestmark = pytest.mark.postgresql


def elsewhere(action):
    def act():
        try:
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(act).result()


def before_each_read(action):
    """The first read fixes the moment. Every later one follows a change."""
    reads = []

    def wrapper(execute, sql, *arguments):
        if sql.startswith("SELECT"):
            if reads:
                elsewhere(lambda: action(len(reads)))
            reads.append(sql)
        return execute(sql, *arguments)

    return connection.execute_wrapper(wrapper)


def test_a_release_and_an_export_are_one_moment(transactional_db, scored):
    cinder, rosa = scored.teams.get(name="Cinder"), scored.raters.get(name="Rosa Thorn")
    Challenge.objects.update(name="Renamed before")
    expected = gather_record(scored).snapshot

    def rename(count):
        scored.teams.filter(pk=cinder.pk).update(name=f"Cinder {count}")

    with before_each_read(rename):
        assert gather_record(scored).snapshot == expected
    scored.teams.filter(pk=cinder.pk).update(name="Cinder")

    progress = []

    def rename_and_exclude(count):
        if not progress:  # later the release writes, and SQLite has one writer at a time
            rename(count)
        if count == 1:
            exclude_rater(rosa, "Too generous", by=None)

    with before_each_read(rename_and_exclude):
        release = freeze_release(scored, on_progress=lambda done, total: progress.append(done))

    record = release_record(release)
    assert record.name == "Renamed before"
    assert [standing.team for standing in record.results.standings] == ["Aurora", "Basalt", "Cinder"]
    assert len(record.snapshot.counted_ratings()) == len(expected.counted_ratings())
    assert files_of(release)["exclusions.json"] == "[]\n"
    assert scored.exclusions.exists()
    assert release.feedback.get(team=cinder).team_name == "Cinder"
    assert verify_release(release).intact


def test_of_two_releases_at_once_the_slower_harms_nothing(transactional_db, scored):
    def overtake(done, total):
        if done == 1:
            elsewhere(lambda: freeze_release(scored, note="The quicker"))

    def archives():
        folder = f"releases/{scored.slug}"
        return set(default_storage.listdir(folder)[1] if default_storage.exists(folder) else [])

    before = archives()
    with pytest.raises(InputError, match="at the same moment"):
        freeze_release(scored, note="The slower", on_progress=overtake)
    assert "The quicker" in files_of(scored.releases.get())["release.json"]
    assert len(archives() - before) == 1


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has no row locks")
@pytest.mark.optin
def test_saving_a_release_holds_up_no_other_row_of_the_challenge(transactional_db, scored):
    """An import logs while it holds its team's lock, which the release needs. Waiting would be a deadlock."""

    def log_without_waiting():
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET LOCAL lock_timeout = '5s'")
            scored.log.create(action="meanwhile", message={})

    def wrapper(execute, sql, *arguments):
        if sql.startswith('INSERT INTO "scoring_release"'):
            elsewhere(log_without_waiting)
        return execute(sql, *arguments)

    with connection.execute_wrapper(wrapper):
        freeze_release(scored)
    assert scored.log.filter(action="meanwhile").exists()
