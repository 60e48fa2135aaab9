import pytest
from click.testing import CliRunner
from django.urls import reverse

from challenge.common.problems import InputError
from challenge.protocol import load_protocol, parse_protocol, read_protocol_source
from humdial.commands.anchors import command
from scoring.domain.component_tables import score_table
from scoring.domain.duplex.delay_anchors import pinned_anchors, read_anchors, with_anchors, write_anchors
from scoring.domain.duplex.pinned_anchors import pin_anchors
from scoring.domain.evidence import compute_results
from scoring.domain.leaderboard.published import published_tracks
from tests.fixtures.forms import hidden_inputs

SOURCE = read_protocol_source("humdial-track2")


@pytest.mark.parametrize("line", ['anchors = "2026"', "anchors = 2026"])
def test_with_the_anchors_of_2026_one_system_alone_gets_its_published_final(tmp_path, line):
    table = tmp_path / "alone.csv"
    table.write_text(
        "team,interruption_zh,interruption_en,rejection_zh,rejection_en,delay\nCookie_asr,81.8,76.8,74.5,69.8,1.260\n"
    )
    assert score_table(load_protocol("humdial-track2"), table).standings[0].final is None
    protocol = parse_protocol(SOURCE.replace("[scoring]", f"[scoring]\n{line}"))
    assert score_table(protocol, table).standings[0].final == 76.6
    protocol = with_anchors(load_protocol("humdial-track2"), read_anchors("2026"))
    assert score_table(protocol, table).standings[0].final == 76.6
    assert score_table(with_anchors(protocol, read_anchors("teams")), table).standings[0].final is None


def test_the_preset_is_what_the_published_table_gives():
    method = published_tracks()[1].results.method
    assert read_anchors("2026") == (method["fastest_delay"], method["baseline_delay"])


@pytest.mark.parametrize("text", ["2025", "", "1,2,3", "2,1", "nan,2", "0,2", "1,inf"])
def test_impossible_anchors_are_refused(text):
    with pytest.raises(InputError):
        write_anchors(SOURCE, read_anchors(text))


def test_a_preset_goes_neither_with_pinned_delays_nor_with_another_protocol():
    with pytest.raises(InputError, match="either anchors"):
        parse_protocol(SOURCE.replace("[scoring]", '[scoring]\nanchors = "2026"\npinned_fastest = 1'))
    with pytest.raises(InputError, match="no delay score"):
        write_anchors(read_protocol_source("humdial-track1"), read_anchors("2026"))


@pytest.mark.postgresql
def test_the_command_pins_and_releases(imported, monkeypatch):
    monkeypatch.setattr("humdial.terminal.open_database", lambda: None)
    for text, printed in [("2026", "0.624 s"), ("0.5,2", "2 s, pinned"), ("teams", "from the teams")]:
        assert printed in CliRunner().invoke(command, [imported.slug, text]).output
    imported.refresh_from_db()
    assert imported.protocol_source == SOURCE


def test_a_form_opened_earlier_does_not_revert_another_organizers_anchors(imported, member, client_of):
    client, address = client_of(member(imported)), reverse("duplex-anchors", args=[imported.slug])
    opened = hidden_inputs(client.get(address))
    assert client.post(address, {**opened, "preset": "2026"}).status_code == 302
    refused = client.post(address, {**opened, "fastest": "", "baseline": "3", "reason": "My own words."})
    assert "Nothing was saved" in refused.text
    assert "My own words." in refused.text
    imported.refresh_from_db()
    assert pinned_anchors(imported.protocol) == (0.624, 2.531)


def test_the_published_rows_stand_beside_a_lone_system_and_outside_its_results(measured, member, client_of):
    measured.teams.filter(name="Stubborn").update(status="unranked")
    client, address = client_of(member(measured)), reverse("leaderboard", args=[measured.slug])
    page = client.get(address).text
    assert all(words in page for words in ("Cookie_asr", "other anchors than those of 2026", "Recogniser:"))
    assert "weights are not those" not in page
    assert compute_results(measured).standing("Attentive").final is None
    pin_anchors(measured, *read_anchors("2026"))
    assert "other anchors than" not in client.get(address).text
    assert {each.team: each.rank for each in compute_results(measured).standings} == {"Attentive": 1, "Stubborn": None}
