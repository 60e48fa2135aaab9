import subprocess
import sys
from pathlib import Path

import pytest
from django.urls import reverse

from challenge.common.problems import InputError
from challenge.domain.challenges import create_challenge, replace_protocol
from challenge.domain.team_protocol import protocol_for_teams
from challenge.protocol import (
    builtin_protocols,
    find_protocol_warnings,
    load_protocol,
    parse_protocol,
    read_protocol_source,
)
from scoring.domain.amendments import preview_amendment

TRACK2 = read_protocol_source("humdial-track2")
MISSPELT = TRACK2.replace("\ncomponent = ", "\ncomponnet = ", 1)
WARNING = "tasks[1].options.componnet: this option is unknown, so it is ignored; the nearest is “component”."


def warnings_of(source):
    return [str(warning) for warning in find_protocol_warnings(parse_protocol(source))]


@pytest.mark.parametrize("name", builtin_protocols())
def test_no_built_in_protocol_warns_and_neither_does_its_copy_for_teams(name):
    assert warnings_of(read_protocol_source(name)) == []
    assert warnings_of(protocol_for_teams(load_protocol(name))) == []


def test_a_misspelt_option_loads_as_written_with_a_warning_that_names_the_nearest():
    protocol = parse_protocol(MISSPELT)
    assert protocol.tasks[0].options["componnet"] == "interruption"
    assert [str(warning) for warning in find_protocol_warnings(protocol, "mine.toml")] == [f"mine.toml: {WARNING}"]


@pytest.mark.parametrize("key", sorted({key for task in parse_protocol(TRACK2).tasks for key in task.options}))
def test_a_typo_in_any_option_of_track_2_is_named(key):
    (warning,) = warnings_of(TRACK2.replace(f"\n{key} = ", f"\n{key}x = ", 1))
    assert f".options.{key}x: " in warning
    assert f"“{key}”" in warning


@pytest.mark.parametrize(
    ("old", "new", "start"),
    [
        ("\ncomponent = ", "\nCOMPONENT = ", "tasks[1].options.COMPONENT: this option is unknown"),
        ("\ncomponent = ", '\nscored_turn = "last"\ncomponent = ', "tasks[1].options.scored_turn: this protocol has"),
        ('component = "interruption"', 'component = "interuption"', "tasks[1].options.component: this value is not"),
        ("delay_from_segment = 0", 'delay_from_segment = "first"', "tasks[1].options.delay_from_segment: this value"),
        ('success = "C_RESPOND"', 'success = "C_RESPONDS"', "tasks[1].options.success: “C_RESPONDS” is not one of"),
        ('view = "duplex"', 'view = "duplex"\noptions.user_audio = true', "tasks[1].judge.options.user_audio: "),
        ('scored_by = "judge"', 'scored_by = "judge"\noptions.weight = 2', "dimensions[1].options.weight: "),
        ("\npause = ", "\npuase = ", "reading.scenarios.puase: this option is unknown"),
    ],
)
def test_whatever_else_would_be_ignored_or_misread_is_named_once(old, new, start):
    (warning,) = warnings_of(TRACK2.replace(old, new, 1))
    assert warning.startswith(start)


def test_a_reader_that_declares_its_options_still_refuses_an_unknown_one():
    with pytest.raises(InputError, match=r"tasks\[1\]\.options\.scored_trun: no such key"):
        parse_protocol(read_protocol_source("humdial-track1").replace(", scored_turn = ", ", scored_trun = ", 1))


def test_a_stored_protocol_warns_and_a_preview_tells_of_the_new_text(db):
    challenge = create_challenge("Misspelt", MISSPELT)
    assert [str(warning) for warning in challenge.protocol_warnings] == [WARNING]
    assert preview_amendment(challenge, TRACK2).warnings == []
    assert [str(warning) for warning in preview_amendment(create_challenge("Right", TRACK2), MISSPELT).warnings] == [
        WARNING
    ]


def test_the_editor_asks_before_it_saves_a_new_warning_but_not_for_an_old_one(db, member, client_of):
    challenge = create_challenge("Edited", TRACK2)
    client, url = client_of(member(challenge)), reverse("protocol-edit", args=[challenge.slug])
    assert "tasks[1].options.componnet" in client.post(url, {"source": MISSPELT}).text
    challenge.refresh_from_db()
    assert challenge.protocol_source == TRACK2
    replace_protocol(challenge, MISSPELT)
    assert client.post(url, {"source": f"# A comment\n{MISSPELT}"}).status_code == 302


def test_commands_warn_once_on_standard_error_and_go_on(transactional_db, humdial, tmp_path):
    file, table = tmp_path / "mine.toml", tmp_path / "table.csv"
    file.write_text(MISSPELT, encoding="utf-8")
    rows = [f"{team},{language}" for team in ("A,baseline,70,30,2.5", "B,ranked,80,50,1") for language in ("zh", "en")]
    table.write_text("\n".join(["team,status,interruption,rejection,delay,language", *rows]), encoding="utf-8")
    for command in (
        ["protocol", file],
        ["score", table, "--protocol", file],
        ["create", "Mine", "--protocol", file],
        ["prompts", "Mine"],
    ):
        result = humdial(*command)
        assert (result.exit_code, result.stderr.count(WARNING)) == (0, 1), (command, result.output)


def test_every_built_in_protocol_loads_and_is_checked_without_django():
    program = """
import sys
from challenge.protocol import builtin_protocols, find_protocol_warnings, load_protocol
for name in builtin_protocols():
    find_protocol_warnings(load_protocol(name))
print("judging.inputs.duplex" in sys.modules, "django" in sys.modules)
"""
    root = Path(__file__).parents[3]
    result = subprocess.run([sys.executable, "-c", program], cwd=root, capture_output=True, text=True, check=False)
    assert result.stdout.split() == ["True", "False"], result.stderr
