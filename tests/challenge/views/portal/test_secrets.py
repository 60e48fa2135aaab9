"""What a team can learn by handing in packages."""

import json
import shutil
import tomllib

import pytest
from django.urls import reverse

from challenge.domain.challenges import replace_protocol
from challenge.domain.hand_ins import attempts_left
from challenge.domain.imports import Source, queue_submission
from challenge.domain.team_protocol import protocol_for_teams
from challenge.domain.teams import add_team
from challenge.jobs.execution import run_due_jobs
from challenge.models import Challenge, Submission
from challenge.protocol import builtin_protocols, load_protocol, parse_protocol
from challenge.readers.intake import reader_for


@pytest.fixture
def outputs(track1_corpus, tmp_path):
    return shutil.copytree(track1_corpus / "submissions" / "Aurora", tmp_path / "outputs")


@pytest.fixture
def dialogue(challenge, team):
    """One whose scored turn is neither the first nor the last."""
    item = challenge.items.filter(task="task3", language="en").first()
    assert 0 < item.content["scored_turn"] < len(item.content["turns"]) - 1
    return item


def change_text(outputs, dialogue, position):
    file = outputs / "HD-Track1/en/HD-Track1-T3.jsonl"
    records = [json.loads(line) for line in file.read_text().splitlines()]
    next(each for each in records if each["dialogue_id"] == dialogue.key)["turns"][position]["response_text"] += " Yes."
    file.write_text("\n".join(map(json.dumps, records)))


def change_audio(outputs, dialogue, position):
    (file,) = outputs.rglob(f"{dialogue.key}_{dialogue.content['turns'][position]['id']}_response.*")
    file.write_bytes(file.read_bytes()[:-2] + b"\1\1")


@pytest.mark.parametrize("change", [change_text, change_audio])
def test_a_change_in_any_turn_is_a_new_version_and_costs_an_attempt(team, hand_in, zipped, outputs, dialogue, change):
    Challenge.objects.update(max_attempts=10)
    hand_in(zipped(outputs))
    for position in range(len(dialogue.content["turns"])):
        change(outputs, dialogue, position)
        assert f"Accepted as version {position + 2}" in hand_in(zipped(outputs)).text
        assert attempts_left(team) == 8 - position


def test_nor_does_an_organizers_import_tell_the_turn_and_the_evidence_stays(team, outputs, dialogue):
    for _ in range(2):
        queue_submission(team, Source(outputs))
        run_due_jobs()
        change_text(outputs, dialogue, -1)
    assert [(each.state, each.responses.count()) for each in team.submissions.all()] == [("accepted", 18)] * 2
    assert team.responses.count() == 18


def test_the_same_replies_written_otherwise_are_still_free(team, hand_in, zipped, outputs):
    hand_in(zipped(outputs))
    for file in outputs.rglob("*.jsonl"):
        file.write_text("\r\n".join(json.dumps(json.loads(line)) for line in file.read_text().splitlines()[::-1]))
    hand_in(zipped(outputs / "HD-Track1"))
    assert (team.submissions.first().state, attempts_left(team)) == ("unchanged", 2)


def test_an_older_page_does_not_tell_that_a_later_change_missed_the_scored_turn(
    competing, hand_in, zipped, outputs, dialogue
):
    hand_in(zipped(outputs))
    repeat = hand_in(zipped(outputs))
    change_text(outputs, dialogue, -1)
    hand_in(zipped(outputs))
    assert ("count already" in repeat.text, "count already" in competing.get(repeat.wsgi_request.path).text) == (
        True,
        False,
    )


def test_a_version_stored_by_the_first_release_gives_nothing_away_either(team, hand_in, zipped, outputs, dialogue):
    hand_in(zipped(outputs))
    Submission.objects.update(all_turns_digest="")
    change_text(outputs, dialogue, -1)
    assert "Accepted as version 2" in hand_in(zipped(outputs)).text


def test_a_guess_at_one_turn_is_accepted_whether_it_is_right_or_wrong(team, hand_in, zipped, dialogue, tmp_path):
    Challenge.objects.update(max_attempts=10)
    (tmp_path / "en").mkdir()
    for turn in dialogue.content["turns"]:
        record = {"dialogue_id": dialogue.key, "turns": [{"turn_id": turn["id"], "response_text": "I hear you."}]}
        (tmp_path / "en/HD-Track1-T3.jsonl").write_text(json.dumps(record))
        hand_in(zipped(tmp_path))
    assert {(each.state, len(each.problems)) for each in team.submissions.all()} == {
        ("accepted", len(team.submission.problems))
    }


def test_a_package_with_no_reply_is_rejected_and_check_agrees(
    challenge, team, competing, hand_in, zipped, track1_corpus, humdial, tmp_path
):
    inputs = download_inputs(challenge, competing, tmp_path)
    for package in (track1_corpus / "testset", inputs):
        submission = queue_submission(team, Source(package))
        run_due_jobs()
        submission.refresh_from_db()
        assert "Nothing in this package answers" in str(submission.report.errors[0])
        assert humdial("check", package, "--protocol", "humdial-track1", "--testset", inputs).exit_code == 1
    assert "Nothing in this package answers" in hand_in(zipped(track1_corpus / "testset")).text
    assert (team.submission, attempts_left(team)) == (None, 3)


def test_inputs_that_are_only_renamed_are_warned_of(track2, track2_corpus, tmp_path):
    copy = shutil.copytree(track2_corpus / "testset", tmp_path / "copy")
    for file in list(copy.rglob("*.wav")):
        file.rename(file.with_stem(f"{file.stem}_output"))
    submission = queue_submission(add_team(track2, "Echo"), Source(copy))
    run_due_jobs()
    submission.refresh_from_db()
    assert "only a copy of their input: 20." in str(submission.report.warnings[-1])


def test_organizers_are_told_of_a_copy_of_another_teams_package_and_the_team_is_not(
    challenge, team, competing, organizing, hand_in, package, humdial, track1_corpus
):
    def import_as(name):
        return humdial("import", "submission", challenge.slug, track1_corpus / "submissions/Basalt", "--team", name)

    assert "same replies" not in import_as("Rival").stderr
    own_page = hand_in(package("Basalt")).text
    rival, api = challenge.teams.get(name="Rival"), reverse("api-submissions-list", args=[challenge.slug])

    def detail(submission_id):
        return organizing.get(reverse("submission", args=[challenge.slug, submission_id])).text

    assert "Same as version 1 of Rival" in detail(team.submission_id)
    assert "Same as version 1 of Aurora" in detail(rival.submission_id)
    assert "Same as version 1 of Rival" in organizing.get(reverse("teams", args=[challenge.slug])).text
    assert "same replies as version 1 of Rival" in organizing.get(api).text
    assert "same replies as version 1 of Aurora" in import_as("Third").stderr
    assert challenge.log.filter(action="submission.identical").count() == 3
    logged = organizing.get(reverse("log", args=[challenge.slug])).text
    assert reverse("submission", args=[challenge.slug, team.submission_id]) in logged
    seen = own_page + competing.get(reverse("portal", args=[challenge.slug])).text + competing.get(api).text
    assert ("Rival" in seen, "same replies" in seen, '"accepted"' in seen) == (False, False, True)


def test_a_team_is_told_what_will_be_published(challenge, competing):
    page = competing.get(reverse("portal", args=[challenge.slug])).text
    assert 'id="id_hardware_helptext">Such as “one A6000, in our lab”. This is published with the results.' in page


def download_inputs(challenge, client, folder):
    url = reverse("inputs-download", args=[challenge.slug])
    client.get(url)
    run_due_jobs()
    (file := folder / f"{challenge.slug}-inputs.zip").write_bytes(client.get(url).getvalue())
    return file


def test_the_portals_check_line_works_with_an_edited_protocol_and_tells_no_secret(
    challenge, member, client_of, humdial, track1_corpus, zipped, tmp_path, monkeypatch
):
    edited = challenge.protocol_source.replace("HD-Track1-T1", "Trajectory").replace("Be strict", "Look for PLUM")
    replace_protocol(challenge, edited.replace('"second-emotional"', '"last-emotional"') + "\n# PLUM\n")
    for name, source in {"testset": "testset", "outputs": "submissions/Aurora"}.items():
        for file in list(shutil.copytree(track1_corpus / source, tmp_path / name).rglob("HD-Track1-T1.jsonl")):
            file.rename(file.with_stem("Trajectory"))
    assert humdial("import", "testset", challenge.slug, tmp_path / "testset").exit_code == 0
    client = client_of(member(challenge, "team", team=add_team(challenge, "Aurora")))
    download_inputs(challenge, client, tmp_path)
    (tmp_path / "outputs.zip").write_bytes(zipped(tmp_path / "outputs").read())
    protocol = client.get(reverse("check-protocol", args=[challenge.slug]))
    (tmp_path / protocol["Content-Disposition"].split('"')[1]).write_bytes(protocol.content)

    line = client.get(reverse("portal", args=[challenge.slug])).text.split("<code>humdial ")[1].split("</code>")[0]
    monkeypatch.chdir(tmp_path)
    assert "would be accepted. Warnings: 0." in humdial(*line.replace("\\", "").split()).stdout
    assert ("PLUM" in protocol.text, "last-emotional" in protocol.text) == (False, False)
    assert client.get(reverse("api-submissions-protocol", args=[challenge.slug])).content == protocol.content


@pytest.mark.parametrize("name", builtin_protocols())
def test_the_teams_protocol_reads_packages_as_the_whole_one_does(name):
    whole = load_protocol(name)
    text = protocol_for_teams(whole)
    assert reader_for(parse_protocol(text)).layout() == reader_for(whole).layout()
    assert all(parse_protocol(text).needs_of(task.key) == whole.needs_of(task.key) for task in whole.tasks)
    assert {key for task in tomllib.loads(text)["tasks"] for key in task} == {"key", "title", "options"}
