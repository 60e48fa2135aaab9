import json

import pytest
from click.testing import CliRunner

import humdial
from benchmarks.harness.stand_in_chat import StandInChat, tone
from challenge.common.packages import Package
from challenge.readers.drive_record import read_takes
from driving.run.simulated_user import ENDING_PROMPT
from humdial.cli import main

PROFILE = {"scenario": "Lost a job", "goal": "SECRET-GOAL", "character": "Proud"}


def user_who(ends_after=None, state="closed"):
    def words(messages):
        said = len(json.loads(messages[-1]["content"])["talk"])
        if messages[0]["content"] == ENDING_PROMPT:
            return json.dumps({"state": state if said == ends_after else "continue"})
        return f"Here it is:\n```json\n{{'emotion': 'Sad', 'line': 'User line {said + 1}.'}}\n```"

    return words


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("driving.run.sessions.failed_pause", lambda *arguments: 0)


def write_testset(folder, **fields):
    folder.mkdir()
    (folder / "open.wav").write_bytes(tone(16_000, 0.5).wav())
    record = {"id": "d1", "language": "en", "task": "dialogue", "profile": PROFILE, **fields}
    (folder / "items.jsonl").write_text(json.dumps(record))
    return folder


def drive(tmp_path, system, user, **options):
    return humdial.drive(
        tmp_path / "testset",
        tmp_path / "out",
        protocol="multi-bench",
        kind="chat",
        url=system.url,
        model=system.model,
        simulated_user={"url": user.url, "model": user.model},
        **options,
    )


def turns_of(out):
    return json.loads((out / "en/dialogue.jsonl").read_text())["turns"]


def ending_of(out):
    with Package(out) as package:
        [take] = read_takes(package)
    return take.events[-1].text


def voiced(user):
    return [request.body for request in user.requests if request.route == "/audio/speech"]


@pytest.mark.parametrize(
    ("ends_after", "ending", "length"),
    [(1, "closed", 1), (2, "relieved", 2), (3, "stalled", 3), (None, "turn_limit", 10)],
)
def test_a_dialogue_ends_by_a_rule_or_at_ten_turns(tmp_path, ends_after, ending, length):
    testset = write_testset(tmp_path / "testset")
    with StandInChat() as system, StandInChat(words=user_who(ends_after, ending)) as user:
        record = drive(tmp_path, system, user)
    assert record.is_complete and record.sample is None and record.simulated_user["model"] == "stand-in"
    assert [(turn["text"], turn["emotion"], turn["response_text"]) for turn in turns_of(tmp_path / "out")] == [
        (f"User line {number}.", "sad", f"This is simulated reply number {number}.") for number in range(1, length + 1)
    ]
    assert ending_of(tmp_path / "out") == ending
    assert {request["instructions"] for request in voiced(user)} == {"Sound sad."}
    told = json.dumps([request.body for request in system.requests])
    assert "SECRET-GOAL" not in told and "User line" not in told
    checked = humdial.check(tmp_path / "out", protocol="multi-bench", testset=testset)
    assert (checked.errors, checked.warnings) == ([], [])


def test_an_opening_line_of_the_test_set_is_played_as_it_is(tmp_path):
    write_testset(tmp_path / "testset", turns=[{"text": "I was let go.", "emotion": "afraid", "audio": "open.wav"}])
    with StandInChat() as system, StandInChat(words=user_who(2)) as user:
        drive(tmp_path, system, user)
    assert [turn["text"] for turn in turns_of(tmp_path / "out")] == ["I was let go.", "User line 2."]
    assert [request["input"] for request in voiced(user)] == ["User line 2."]


def test_an_unreadable_answer_ends_nothing_and_nothing_is_paid_for_twice(tmp_path):
    write_testset(tmp_path / "testset")
    usual, rubbish = user_who(3), ['{"state": "maybe"}', "I cannot tell."]

    def words(messages):
        is_second_ending = messages[0]["content"] == ENDING_PROMPT and "User line 2" in messages[1]["content"]
        return rubbish.pop() if is_second_ending and rubbish else usual(messages)

    with StandInChat() as system, StandInChat(words=words) as user:
        record = drive(tmp_path, system, user)
    assert (record.is_complete, record.failed_tries, len(turns_of(tmp_path / "out"))) == (True, 2, 3)
    assert (len(system.requests), len(voiced(user)), len(user.requests)) == (3, 3, 3 * 3 + 2)


def test_the_command_asks_for_a_user_and_gives_each_server_only_its_own_key(tmp_path):
    arguments = ["drive", str(write_testset(tmp_path / "testset")), str(tmp_path / "out"), "--protocol", "multi-bench"]
    keys = {"HUMDIAL_SYSTEM_KEY": "sk-system-key", "HUMDIAL_USER_KEY": "sk-user-key"}
    with StandInChat(key="sk-system-key") as system, StandInChat(key="sk-user-key", words=user_who(1)) as user:
        arguments += ["--kind", "chat", "--url", system.url, "--model", system.model]
        refused = CliRunner(env=keys).invoke(main, arguments)
        assert refused.exit_code and "--user-url" in refused.output and not system.requests
        driven = CliRunner(env=keys).invoke(main, [*arguments, "--user-url", user.url, "--user-model", user.model])
    assert driven.exit_code == 0, driven.output
    assert not [path for path in (tmp_path / "out").rglob("*") if path.is_file() and b"-key" in path.read_bytes()]


def test_a_dialogue_with_nothing_to_start_from_is_refused(tmp_path):
    write_testset(tmp_path / "testset", profile="")
    with StandInChat() as server, pytest.raises(humdial.InputError, match=r"en/dialogue/d1.*needs a profile"):
        drive(tmp_path, server, server)
