import shlex
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from benchmarks.installation import wait_for
from driving.adapters.command import _identify
from humdial import InputError, check
from humdial.library.driving import drive
from tests.fixtures.tiny_testsets import ANSWER, KEY, all_bytes, write_recordings

# It hands each input back, so that an output shows which input it answers.
ECHO = """
(cd "$1" && find . -type f | sort) >> seen
echo "key $HUMDIAL_SYSTEM_KEY, judge $HUMDIAL_JUDGE_KEY."
for file in "$1"/*/*.wav; do cp "$file" "$2/$(basename "$file" .wav)_output.wav"; done
if [ -e lose ]; then rm lose "$2/test-000002_output.wav"; fi
"""


def test_run_sh_gets_blind_names_and_only_what_is_left(humdial, tmp_path, out, monkeypatch):
    monkeypatch.setenv("HUMDIAL_SYSTEM_KEY", KEY)
    monkeypatch.setenv("HUMDIAL_JUDGE_KEY", "sk-not-for-the-command")
    testset, model = write_recordings(tmp_path / "testset", ("ask", "deny", "shift")), tmp_path / "my model"
    model.mkdir()
    (model / "run.sh").write_text(ECHO)
    (model / "lose").touch()
    command = ["drive", testset, out, "--protocol", "humdial-track2", "--kind", "command", "--command", model]

    failed = humdial(*command)
    assert failed.exit_code == 1 and "The command wrote no output for this item" in failed.stderr
    assert humdial(*command).exit_code == 0
    blind = [f"./{role}/{role}-00000{number}.wav" for role in ("clean", "test") for number in (1, 2, 3)]
    assert (model / "seen").read_text().split() == [*blind, "./test/test-000001.wav"]
    for path in testset.rglob("*.wav"):
        assert (out / path.relative_to(testset).with_stem(f"{path.stem}_output")).read_bytes() == path.read_bytes()
    assert (out / ".drive/command.log").read_text() == "key [key], judge .\n" and KEY.encode() not in all_bytes(out)
    assert '"clock": "system"' in (out / "humdial.drive.json").read_text()


@pytest.mark.parametrize("option", ["--url", "--model"])
def test_the_usual_options_can_name_the_command_and_an_orphan_is_ended(humdial, tmp_path, out, option, monkeypatch):
    monkeypatch.chdir(tmp_path)
    testset, script = write_recordings(tmp_path / "testset"), tmp_path / "my run.sh"
    script.write_text(ECHO)
    (out / ".drive").mkdir(parents=True)
    with subprocess.Popen(["sleep", "30"]) as orphan:
        (out / ".drive/command.pid").write_text(_identify(orphan.pid))
        driven = humdial("drive", testset, out, "--protocol", "humdial-track2", "--kind", "command", option, script)
    assert driven.exit_code == 0, driven.output
    assert orphan.returncode < 0


def test_a_command_answers_the_dialogues_that_a_team_would_download(dialogues, out):
    command = shlex.join([sys.executable, "-S", "-c", ANSWER, "{input}", "{output}"])
    assert drive(dialogues, out, protocol="humdial-track1", kind="command", options={"command": command}).is_complete
    result = check(out, "humdial-track1", testset=dialogues)
    assert (result.errors, result.warnings) == ([], [])


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("sh -c 'echo out of memory; exit 3'", "status 3.*out of memory"),
        ("true", "output .* cannot be used"),
        ("./no-such-program", "cannot be run"),
        ("sh -c 'unclosed", "cannot be read"),
    ],
)
def test_a_command_that_fails_says_how(dialogues, out, command, words):
    with pytest.raises(InputError, match=words):
        drive(dialogues, out, protocol="humdial-track1", kind="command", options={"command": command})


def test_a_command_past_its_time_is_ended_with_its_children(dialogues, out, monkeypatch):
    children = []

    def identify_once_it_has_a_child(pid):
        children.extend(wait_for(psutil.Process(pid).children))
        return _identify(pid)

    monkeypatch.setattr("driving.adapters.command._identify", identify_once_it_has_a_child)
    options = {"command": "sh -c 'sleep 100 & wait'", "hours": 0.01 / 3600}
    with pytest.raises(InputError, match="did not end within"):
        drive(dialogues, out, protocol="humdial-track1", kind="command", options=options)
    [child] = children
    with suppress(psutil.NoSuchProcess):
        assert child.status() == psutil.STATUS_ZOMBIE
