import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from challenge.common.problems import InputError
from challenge.domain.teams import count_submission
from challenge.models import Response, Submission
from judging.domain.verdict_files.imports import import_verdicts
from judging.domain.verdicts import counting_verdicts
from judging.domain.withdrawals import withdraw_verdict
from judging.models import Verdict
from tests.fixtures.audits import build_challenge

KEYS = ["task3_en_0", "task3_en_1", "task3_en_2"]


def hand_in(team, changed=()):
    """A new version that counts, with other replies to the changed items."""
    version = team.submissions.count() + 1
    submission = Submission.objects.create(team=team, state="accepted", version=version)
    for response in team.responses.filter(current=True):
        if response.item.key in changed:
            response = Response.objects.create(team=team, item=response.item, digest=str(version))
        submission.responses.add(response)
    count_submission(submission)
    return submission


@pytest.fixture
def team(db):
    team = build_challenge(items=3).teams.first()
    hand_in(team)
    return team


@pytest.fixture
def file_of(tmp_path):
    def write(*scores, keys=KEYS):
        lines = [{"dialogue_id": key, "scores": {"task3_d1": s}} for key, s in zip(keys, scores, strict=False)]
        (tmp_path / "out.jsonl").write_text("\n".join(map(json.dumps, lines)))
        return tmp_path / "out.jsonl"

    return write


def scores(team):
    counting = counting_verdicts(team.challenge)
    responses = team.responses.filter(current=True, item__language="en").order_by("item")
    return [counting[each.pk].scores["task3_d1"] if each.pk in counting else None for each in responses]


@pytest.mark.parametrize("imported_before", [True, False])
def test_an_old_file_does_not_score_a_corrected_reply(team, file_of, imported_before):
    if imported_before:
        import_verdicts(team, file_of(1, 2, 3))
    hand_in(team, [KEYS[1]])
    imported = import_verdicts(team, file_of(1, 2, 3))
    assert (scores(team), imported.held_back, imported.outstanding) == ([1, None, 3], 1, 4)
    assert (imported.warnings[-1].line, "en/task3/task3_en_1" in str(imported.warnings[-1])) == (2, True)


def test_verdicts_go_to_the_version_that_is_named_and_come_back_with_it(team, file_of):
    first = team.submissions.get()
    hand_in(team, [KEYS[1]])
    assert "enter no score" in str(import_verdicts(team, file_of(1, 2, 3), version="1").warnings[0])
    assert scores(team) == [1, None, 3]
    import_verdicts(team, file_of(1, 2, 4), version="current")
    again = import_verdicts(team, file_of(1, 2, 4))
    assert (scores(team), again.unchanged, again.warnings) == ([1, 2, 4], 3, [])
    count_submission(first)
    assert scores(team) == [1, 2, 4]
    with pytest.raises(InputError, match="Give one of: 1, 2, current"):
        import_verdicts(team, file_of(1), version="3")


def test_a_file_that_repeats_nothing_of_the_old_one_is_new_and_the_old_one_cannot_replace_it(team, file_of):
    import_verdicts(team, file_of(1, 2, 3))
    hand_in(team, KEYS[1:])
    assert import_verdicts(team, file_of(1, 5, 3)).held_back == 2  # The old file with one score mended.
    assert "taken to be for version 2" in str(import_verdicts(team, file_of(1, 5, 4)).warnings[0])
    assert (import_verdicts(team, file_of(1, 2, 3)).held_back, scores(team)) == (2, [1, 5, 4])


def test_a_file_may_be_for_a_version_in_between(team, file_of):
    import_verdicts(team, file_of(1))
    hand_in(team, KEYS)
    hand_in(team, KEYS)
    assert import_verdicts(team, file_of(2)).held_back == 1


def test_the_browser_asks_for_the_version(team, file_of, member, client_of):
    hand_in(team, KEYS)
    client, address = client_of(member(team.challenge)), reverse("verdicts-import", args=[team.challenge.slug])

    def send(**choices):
        file = SimpleUploadedFile("out.jsonl", file_of(1, 2, 3).read_bytes())
        return client.post(address, {"team": team.pk, "file": file, **choices}).text

    assert "Held back: 3." in send()
    send(version="2")
    assert scores(team) == [1, 2, 3]


@pytest.mark.postgresql
def test_withdrawing_an_import_undoes_that_one_only_and_it_can_be_made_again(team, file_of):
    import_verdicts(team, file_of(1, 2))
    import_verdicts(team, file_of(5, 2, 5))
    assert withdraw_verdict(Verdict.objects.last(), reason="Another team's file.", author=None) == 2
    assert (scores(team), Verdict.objects.count()) == ([1, 2, None], 4)
    import_verdicts(team, file_of(5, 2, 5))
    assert scores(team) == [5, 2, 5]


def test_an_id_may_differ_in_case_or_width_but_is_never_guessed(team, file_of):
    import_verdicts(team, file_of(1, 2, keys=["TASK3_en_0", "task3_en_１"]))
    assert scores(team) == [1, 2, None]
    team.challenge.items.filter(key=KEYS[2]).update(key="Task3_en_0")
    with pytest.raises(InputError, match="could mean any of"):
        import_verdicts(team, file_of(3, keys=["TASK3_en_0"]))
    import_verdicts(team, file_of(3, keys=["Task3_en_0"]))
    assert scores(team) == [1, 2, 3]
