import re
from pathlib import Path

import pytest
from django.utils import translation

from challenge.common import message_codes
from challenge.common.message_codes import REWORDED, code_of
from challenge.common.problems import Message, Report
from challenge.ui.tags.text import say
from scoring.aggregators.duplex import notes
from scoring.domain.releases.archive import compute_figures, open_record, read_archive, sign
from scoring.domain.releases.encoding import encode
from scoring.domain.releases.verification import verify_archive
from tests.catalog import catalogue_entries, message_templates, released_messages, used_messages
from tests.fixtures.releases import repacked, replacing

OLD_ARCHIVE = Path(__file__).parents[2] / "compatibility" / "0.1.0" / "track2-release.zip"


def test_every_released_message_keeps_its_code_or_its_chinese():
    """If this fails, list the new wording in REWORDED. If the message is gone, move its Chinese to released.po."""
    in_use = {code_of(message) for context, message in used_messages() if context is None}
    gone = {wording for code, wording in released_messages().items() if code not in in_use}
    assert gone == {entry.msgid for path, entry in catalogue_entries() if path.name == "released.po"}


def test_codes_are_stable_and_distinct():
    assert all(code_of(wording) == code for code, wording in released_messages().items())
    templates = message_templates()
    assert len(set(map(code_of, templates))) == len(templates)


def test_a_new_wording_is_in_use_and_needs_no_value_that_old_data_lacks():
    for new, first in REWORDED.items():
        assert new in message_templates()
        assert first in released_messages().values()
        assert set(re.findall(r"%\(\w+\)\w", new)) <= set(re.findall(r"%\(\w+\)\w", first))


def test_messages_of_subclasses_of_input_error_are_found():
    templates = message_templates()
    assert "This stored file is lost. `humdial doctor` says how to get it back." in templates
    assert "This rating came sooner than the reply could have been heard." in templates  # given to super().__init__


@pytest.mark.parametrize(
    "stored",
    [
        {"template": "Line no. %(line)s"},
        {"code": code_of("Line no. %(line)s"), "template": "A wording in between: %(line)s"},
    ],
    ids=["without a code", "with a code"],
)
def test_a_stored_message_reads_in_todays_words_in_both_languages(stored, monkeypatch):
    monkeypatch.setitem(message_codes.REWORDED, "Line %(line)s", "Line no. %(line)s")
    today, stored = Message("Line %(line)s", line=7), stored | {"params": {"line": 7}}
    assert today.to_json()["code"] == code_of("Line no. %(line)s")

    nested = {"template": "%(cause)s", "params": {"cause": [stored]}}
    (problem,) = Report.from_json([{"severity": "error", "message": nested, "file": "", "line": None}]).problems
    assert Message.from_json(stored) == today
    assert say(stored) == say(problem) == "Line 7"
    with translation.override("zh-hans"):
        assert say(stored) == say(today) != "Line 7"


def test_a_removed_message_still_reads_in_both_languages():
    stored = {"template": "Renamed the challenge to %(name)s.", "params": {"name": "X"}}
    assert say(stored) == "Renamed the challenge to X."
    with translation.override("zh-hans"):
        assert say(stored) == "将挑战赛更名为 X。"


def test_rewording_changes_no_signature_and_the_messages_values_are_still_verified(monkeypatch, tmp_path):
    first = "A delay of %(fastest)s s scores 100 points, and %(baseline)s s scores %(points)s."
    new = "%(fastest)s s earns 100 points. %(baseline)s s earns %(points)s."
    monkeypatch.setitem(message_codes.REWORDED, new, first)
    monkeypatch.setattr(notes, "Message", lambda text, **values: Message(new if text == first else text, **values))

    manifest, files = read_archive(OLD_ARCHIVE)
    record = open_record(files)
    assert new in [note.message.template for note in record.results.notes]
    figures = {name: encode(each) for name, each in compute_figures(record).items()}
    assert sign(files | figures, record) == manifest.signature

    copy = tmp_path / "release.zip"
    copy.write_bytes(OLD_ARCHIVE.read_bytes())
    forged = repacked(copy, replacing("figures/results.json", b'"points": "60"', b'"points": "70"'))
    differences = " ".join(map(str, verify_archive(forged).differences))
    assert f'notes / {code_of(first)} / message / params / points: the archive says "70"' in differences
