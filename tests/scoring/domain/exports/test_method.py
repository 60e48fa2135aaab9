import hashlib
import json
import re

from django.utils import translation

from annotation.domain.panel.lifecycle import change_settings
from annotation.domain.trials.plans import protocol_study
from annotation.models import Assignment, Rating
from challenge.common.problems import Message
from challenge.models import Challenge
from scoring.aggregators.results import Note
from scoring.domain.exports.formats import export_json
from scoring.domain.exports.live_record import gather_record
from scoring.domain.exports.method import describe_method
from scoring.domain.exports.reports import render_report
from scoring.domain.leaderboard.titles import say_note
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.stored import release_record, verify_release
from tests.fixtures.comparisons import listening_challenge
from tests.fixtures.crowds import make_crowd
from tests.fixtures.releases import files_of


def rows(record, name):
    return [value for key, value in describe_method(record) if key == name]


def test_listening_conditions_are_claimed_only_for_what_was_played_here(scored):
    record = gather_record(scored)
    assert [panel["level_loudness"] for panel in record.models["panels"]] == [None, None]
    for panel in record.models["panels"]:
        panel["level_loudness"] = True  # as the archives of version 0.1.0 say
    for panel in rows(record, "Panel"):
        assert "ratings imported, with unknown listening conditions" in panel
        assert not re.search("loudness|headphone", panel)

    for model in (Rating, Assignment):
        model.objects.filter(rater__name__in=["王芳", "李娜", "张伟", "Rosa Thorn"]).update(source="page")
    chinese, english = sorted(rows(gather_record(scored), "Panel"))
    assert chinese.endswith("passed the headphone check · loudness levelled")
    own = Rating.objects.filter(rater__name="Rosa Thorn").count()
    assert f"{own} ratings with loudness levelled · {2 * own} ratings imported" in english

    official = scored.studies.get()
    change_settings(scored.studies.create(name="Judge audit 1", purpose="audit"), by=None, level_loudness=False)
    assert not any("switched" in panel for panel in rows(gather_record(scored), "Panel"))
    change_settings(official, by=None, level_loudness=False)
    assert all("switched during the study" in panel for panel in rows(gather_record(scored), "Panel"))


def test_a_listening_test_reports_everyone_of_its_crowd_who_was_screened_out(db):
    challenge = listening_challenge("preference", items=2)
    crowd = make_crowd(protocol_study(challenge))
    assert "crowds" not in gather_record(challenge).models
    ends = [
        ("completed", "active", 2),
        ("completed", "excluded", 0),
        ("failed_checks", "active", 0),
    ]  # The last is restored.
    ends += [("screened_out", "active", 3), *[("screened_out", "active", 2)] * 2, ("failed_checks", "excluded", 0)]
    ends += [(stage, "active", 0) for stage in ("qualifying", "rating", "abandoned", "abandoned")]
    for number, (stage, state, failures) in enumerate(ends):
        rater = challenge.raters.create(
            name=f"crowd-{number}", language="en", crowd=crowd, state=state, headphone_failures=failures
        )
        crowd.participants.create(rater=rater, stage=stage, platform_id=number, browser=number, batch_clips=3)

    release = freeze_release(challenge, accept_unscored="Nobody has answered.")
    told = (
        "English · 11 took part: 3 completed a batch, 1 failed the headphone check, 2 did not pass the qualifying set, "
        "1 failed checks or had to be excluded, and 4 did not finish"
    )
    assert rows(gather_record(challenge), "Crowd") == rows(release_record(release), "Crowd") == [told]
    assert verify_release(release).intact


def test_a_supplied_prompt_and_the_freezing_version_are_named(scored, settings):
    prompt = "Rate {conversation_context}"
    source = scored.protocol_source.replace("[tasks.judge]\n", f'[tasks.judge]\nprompt = "{prompt}"\n', 1)
    Challenge.objects.update(protocol_source=source)
    frozen_with, release = settings.HUMDIAL_VERSION, freeze_release(scored)
    settings.HUMDIAL_VERSION = "99.0"
    record, digest = release_record(release), hashlib.sha256(prompt.encode()).hexdigest()

    assert rows(record, "Supplied prompt")[0].startswith(f"task1 · SHA-256 {digest}")
    assert json.loads(files_of(release)["prompts.json"])["supplied_sha256"] == {"task1": digest}
    assert export_json(record)["method"]["supplied_sha256"] == {"task1": digest}
    assert rows(record, "Software") == [f"humdial-eval {frozen_with}"]


def english_in_chinese_report(record):
    with translation.override("zh-hans"):
        page = render_report(record)
    return set(re.findall(r"[A-Za-z][A-Za-z_]{2,}", re.sub(r"(?s)<style.*?</style>|<.*?>", " ", page)))


def test_the_chinese_report_has_only_names_in_english(scored):
    scored.studies.update(name="Judge audit 1")
    names = {"Aurora", "Basalt", "Cinder", "Track", "Simulated", "judge", "HumDial", "humdial", "track", "eval"}
    assert english_in_chinese_report(gather_record(scored)) - names <= {"Krippendorff", "Gwet", "Holm"}


def test_a_note_names_its_languages_in_the_readers_language():
    note = Note(Message("%(team)s (%(counts)s)", team="en", counts="zh: 2, en: 1"))
    with translation.override("zh-hans"):
        assert re.fullmatch(r"en \(中文: 2, 英.: 1\)", say_note(note))
    assert note.message.params["counts"] == "zh: 2, en: 1"
