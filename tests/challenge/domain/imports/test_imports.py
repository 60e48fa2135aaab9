import shutil

import pytest

from challenge.common.problems import InputError
from challenge.domain.challenges import replace_protocol
from challenge.domain.imports import Source, queue_submission, queue_testset, submissions, testsets
from challenge.domain.rulings import rule_on_language
from challenge.domain.teams import add_team, count_submission
from challenge.jobs.execution import run_due_jobs
from challenge.models import Item, Job, Response, Team
from challenge.readers.intake import read_testset


@pytest.fixture
def team(track1):
    return track1.teams.get(name="Aurora")


@pytest.fixture
def revised(track1_corpus, tmp_path):
    """Aurora's package with one reply reworded."""
    copy = shutil.copytree(track1_corpus / "submissions" / "Aurora", tmp_path / "revised")
    file = copy / "HD-Track1/en/HD-Track1-T3.jsonl"
    file.write_text(file.read_text().replace("Anyone would", "Everyone would"))
    return copy


def submit(team, path, **options):
    submission = queue_submission(team, Source(path), **options)
    run_due_jobs()
    submission.refresh_from_db()
    team.refresh_from_db()
    return submission


def current(team):
    return set(team.responses.filter(current=True).values_list("pk", flat=True))


def test_repeating_an_import_changes_nothing_even_if_packed_otherwise(track1, team, track1_corpus):
    before = list(Item.objects.values()), list(Response.objects.values())
    job = queue_testset(track1, Source(track1_corpus / "testset"))
    assert submit(team, track1_corpus / "submissions" / "Aurora.zip").state == "unchanged"
    assert Job.objects.get(pk=job.pk).result["changed"] is False
    assert (list(Item.objects.values()), list(Response.objects.values())) == before


def test_a_new_version_keeps_the_rows_of_unchanged_replies_and_can_be_undone(team, revised):
    first, before = team.submission, current(team)
    submission = submit(team, revised)
    assert (submission.version, team.submission, submission.job.done) == (2, submission, 18)
    assert (len(current(team) & before), len(current(team))) == (17, 18)
    count_submission(first)
    assert current(team) == before


def test_a_rejected_package_leaves_the_last_version_standing(team, revised):
    before = current(team)
    (revised / "HD-Track1/zh/HD-Track1-T1.jsonl").write_text("{broken")
    submission = submit(team, revised)
    assert (submission.state, submission.report.errors[0].place) == ("rejected", "HD-Track1/zh/HD-Track1-T1.jsonl:1")
    assert (current(team), team.responses.count()) == (before, 18)


def test_an_import_that_dies_half_way_shows_nothing_and_then_completes(team, revised, monkeypatch):
    before = current(team)
    with monkeypatch.context() as patch:
        patch.setattr(submissions, "_accept", lambda submission: 1 / 0)
        submission = submit(team, revised)
    assert (submission.state, current(team)) == ("waiting", before)
    Job.objects.update(due_at=submission.created_at)
    run_due_jobs()
    assert (len(current(team) - before), team.responses.count()) == (1, 19)


def test_a_late_package_never_displaces_one_made_on_time(track1, team, revised):
    before = current(team)
    assert (submit(team, revised, late=True).state, current(team), team.status) == ("accepted", before, "ranked")
    newcomer = add_team(track1, "Newcomer")
    submit(newcomer, revised, late=True)
    assert (newcomer.status, len(current(newcomer))) == ("late", 18)


def test_the_description_is_kept_and_an_upload_is_deleted(team, revised, django_capture_on_commit_callbacks):
    (revised / "HD-Track1" / "Aurora_System_Description.pdf").write_bytes(b"%PDF-1.4 ours")
    submission = queue_submission(team, Source(revised, temporary=True))
    with django_capture_on_commit_callbacks(execute=True):
        run_due_jobs()
    submission.refresh_from_db()
    with submission.description.open() as file:
        assert (file.read(), revised.exists()) == (b"%PDF-1.4 ours", False)


def test_another_test_set_is_refused_once_submissions_answer_this_one(track1, track1_corpus, tmp_path):
    copy = shutil.copytree(track1_corpus / "testset", tmp_path / "set")
    (copy / "HD-Track1-Test/en/HD-Track1-T1.jsonl").unlink()
    job = queue_testset(track1, Source(copy))
    run_due_jobs()
    job.refresh_from_db()
    assert "Create a new challenge" in str(job.report.errors[0])
    assert track1.items.count() == 18


def test_prompts_can_be_reworded_but_not_what_imported_data_depends_on(track1):
    source = track1.protocol_source
    for old, new in (('scored_turn = "second-emotional"', 'scored_turn = "last"'), ("value = 5", "value = 7")):
        with pytest.raises(InputError, match="Submissions are imported"):
            replace_protocol(track1, source.replace(old, new))
    replace_protocol(track1, source.replace("Be strict", "Be fair"))
    assert "Be fair" in str(track1.protocol.task("task3").judge.instructions)


def test_a_ruling_on_language_keeps_the_finding_and_says_why(track1):
    response = Response.objects.get(team__name="Cinder", item__key="task3_3_zh_0001_0001")
    rule_on_language(response, wrong=False, actor=None, reason="The user asked for English.")
    response.refresh_from_db()
    assert (response.faults, response.found_faults) == ([], ["wrong_language"])
    assert track1.log.get(action="response.ruled").reason == "The user asked for English."


def test_the_command_line_rejects_with_one_message_and_leaves_no_team(track1, humdial, tmp_path):
    (tmp_path / "cut.zip").write_bytes(b"PK\3\4")
    result = humdial("import", "submission", "track-i", tmp_path / "cut.zip", "--team", "Typo")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "cut.zip: This is not a ZIP archive" in result.stderr
    assert not Team.objects.filter(name="Typo").exists()


def test_a_worker_that_lost_its_lease_leaves_the_accepted_submission_alone(team, revised):
    stale = queue_submission(team, Source(revised))
    run_due_jobs()
    submissions._import(stale, stale.job)
    stale.refresh_from_db()
    assert (stale.state, stale.version) == ("accepted", 2)


def test_a_test_set_job_can_run_again_after_its_upload_is_gone(challenge, track1_corpus, tmp_path):
    upload = shutil.copytree(track1_corpus / "testset", tmp_path / "upload")
    job = queue_testset(challenge, Source(upload, temporary=True))
    testsets.import_testset(job)  # and the worker dies before it can say so
    shutil.rmtree(upload)
    run_due_jobs()
    job.refresh_from_db()
    assert (job.state, job.result["changed"]) == ("done", True)


def test_a_test_set_is_read_again_if_the_protocol_changes_meanwhile(challenge, track1_corpus, monkeypatch):
    changed = challenge.protocol_source.replace('scored_turn = "second-emotional"', 'scored_turn = "last"')

    def read_while_it_changes(protocol, intake):
        replace_protocol(challenge, changed)
        return read_testset(protocol, intake)

    monkeypatch.setattr(testsets, "read_testset", read_while_it_changes)
    queue_testset(challenge, Source(track1_corpus / "testset"))
    run_due_jobs()
    assert {item.content["scored_turn"] for item in challenge.items.filter(task="task3")} == {2}


def test_a_dimension_cannot_come_to_need_audio_that_was_never_imported(track1):
    with pytest.raises(InputError, match="Submissions are imported"):
        replace_protocol(track1, track1.protocol_source.replace('needs = ["text"]', 'needs = ["audio"]', 1))


def test_an_import_that_the_user_breaks_off_is_not_finished_by_the_next_worker(team, revised, humdial, monkeypatch):
    def interrupt(submission):
        raise KeyboardInterrupt

    monkeypatch.setattr(submissions, "_accept", interrupt)
    assert humdial("import", "submission", "track-i", revised, "--team", "Aurora").exit_code == 1
    assert (team.submissions.first().state, team.submissions.first().job.state) == ("rejected", "failed")
