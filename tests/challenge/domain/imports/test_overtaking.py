"""Imports that end in another order than they began."""

import shutil

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from challenge.domain.imports import Source, queue_submission, submissions
from challenge.domain.teams import add_team, count_submission
from challenge.jobs.execution import reclaim_abandoned, run_due_jobs
from challenge.jobs.leases import claim
from challenge.models import Job
from challenge.storage.audio import audio_name
from challenge.storage.files import is_intact


@pytest.fixture
def team(challenge, with_testset):
    return add_team(challenge, "Aurora")


@pytest.fixture
def outputs(track1_corpus):
    return track1_corpus / "submissions"


@pytest.fixture
def import_now(challenge, team, humdial, outputs):
    return lambda system: humdial("import", "submission", challenge.slug, outputs / system, "--team", "Aurora")


def killed(team, path, **options):
    """Its process died, and nobody has noticed yet."""
    submission = queue_submission(team, Source(path), **options)
    claim(submission.job)
    return submission


def revive(submission):
    Job.objects.update(due_at=timezone.now())
    reclaim_abandoned()
    run_due_jobs()
    submission.refresh_from_db()
    return submission.team.submission.file_name


@pytest.mark.parametrize("newer", ["Aurora", "Cinder"])
def test_a_killed_import_does_not_displace_a_later_one_even_if_that_was_unchanged(team, import_now, outputs, newer):
    import_now("Aurora")
    stale = killed(team, outputs / "Basalt")
    import_now(newer)
    assert (revive(stale), stale.state, stale.version) == (newer, "rejected", None)
    assert "this one was dropped" in str(stale.report.errors[0])


def test_nor_a_version_that_an_organizer_chose_since(team, import_now, outputs):
    import_now("Aurora")
    import_now("Cinder")
    stale = killed(team, outputs / "Basalt")
    count_submission(team.submissions.get(version=1))
    assert revive(stale) == "Aurora"


def test_a_slow_import_is_dropped_if_another_ends_while_it_stores_its_replies(team, import_now, outputs, monkeypatch):
    stage = submissions._stage

    def overtaken(rows):
        monkeypatch.setattr(submissions, "_stage", stage)
        import_now("Cinder")
        return stage(rows)

    monkeypatch.setattr(submissions, "_stage", overtaken)
    slow = queue_submission(team, Source(outputs / "Basalt"))
    assert (revive(slow), slow.state) == ("Cinder", "rejected")


def test_a_teams_waiting_package_is_not_lost_to_an_organizers_repair(team, import_now, outputs):
    import_now("Aurora")
    waiting = killed(team, outputs / "Basalt", by_team=True)
    import_now("Aurora")
    assert revive(waiting) == "Basalt"


def test_a_teams_last_word_counts_even_if_it_was_unchanged(team, import_now, outputs):
    import_now("Aurora")
    waiting = killed(team, outputs / "Basalt", by_team=True)
    submissions.import_submission(queue_submission(team, Source(outputs / "Aurora"), by_team=True).job)
    assert (revive(waiting), waiting.state) == ("Aurora", "accepted")


def test_a_second_try_keeps_nothing_of_a_folder_that_has_changed_since(team, outputs, tmp_path, monkeypatch):
    folder = shutil.copytree(outputs / "Basalt", tmp_path / "outputs")
    submission = queue_submission(team, Source(folder))
    with monkeypatch.context() as patch:
        patch.setattr(submissions, "_accept", lambda submission: 1 / 0)
        run_due_jobs()
    shutil.copytree(outputs / "Aurora", folder, dirs_exist_ok=True)
    revive(submission)
    assert (submission.state, submission.responses.count()) == ("accepted", 18)


def test_an_unchanged_import_repairs_lost_and_truncated_files(team, import_now, outputs, tmp_path):
    folder = shutil.copytree(outputs / "Aurora", tmp_path / "outputs")
    (folder / "description.pdf").write_bytes(b"%PDF-1.7 of Aurora")
    import_now(folder)
    team.refresh_from_db()
    names = sorted({audio_name(ref["sha256"]) for each in team.responses.all() for ref in each.audio.values()})
    damaged = [*names[:2], team.submission.description.name]
    default_storage.delete(damaged[0])
    for name in damaged[1:]:
        with default_storage.open(name, "r+b") as file:
            file.truncate(10)
    assert not any(map(is_intact, damaged))
    assert "already" in import_now(folder).stdout
    assert all(map(is_intact, damaged))
