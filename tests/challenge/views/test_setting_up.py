import re
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from challenge.accounts.members import add_member
from challenge.jobs.execution import run_due_jobs
from challenge.models import Challenge
from challenge.protocol import builtin_protocols, read_protocol_source

TRACK1 = read_protocol_source("humdial-track1")


@pytest.fixture
def create(administrator, client_of):
    return lambda **fields: client_of(administrator).post(reverse("challenge-create"), {"name": "春季赛", **fields})


@pytest.mark.parametrize("name", builtin_protocols())
def test_every_built_in_protocol_makes_a_challenge_that_shows_its_rules(create, administrator, client_of, name):
    create(protocol=name)
    challenge = Challenge.objects.get(name="春季赛")
    assert challenge.protocol.name == name
    assert client_of(administrator).get(reverse("protocol", args=[challenge.slug])).status_code == 200


@pytest.mark.parametrize(("name", "languages"), [("preference", ["de"]), ("humdial-track1", ["zh", "en"])])
def test_only_a_listening_test_takes_the_chosen_language(create, name, languages):
    create(protocol=name, language="de")
    assert Challenge.objects.get().protocol.languages == languages


@pytest.mark.parametrize(("name", "words"), [("cmos", "any one system"), ("mushra", "The original recordings")])
def test_a_listening_test_says_what_its_test_set_is(create, client_of, administrator, name, words):
    create(protocol=name)
    assert words in client_of(administrator).get(reverse("testset", args=[Challenge.objects.get().slug])).text


def test_the_command_sets_the_languages_and_checks_them(db, humdial):
    assert "languages" in humdial("create", "Voices", "--protocol", "cmos", "--language", "中文").output
    humdial("create", "Voices", "--protocol", "cmos", "--language", "zh", "--language", "ja")
    assert Challenge.objects.get().protocol.languages == ["zh", "ja"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_a_protocol_file_reads_as_people_save_it(create, encoding):
    create(protocol="file", file=SimpleUploadedFile("ours.toml", TRACK1.replace("\n", "\r\n").encode(encoding)))
    assert Challenge.objects.get().protocol.title.pick("zh") in TRACK1


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"protocol": "file"}, "Choose the protocol"),
        ({"protocol": "pyproject.toml"}, "valid choice"),
        ({"protocol": "file", "file": SimpleUploadedFile("ours.toml", b"format = 1\nname = ")}, "not valid TOML"),
    ],
)
def test_a_bad_protocol_makes_no_challenge(create, fields, complaint):
    assert complaint in create(**fields).text
    assert not Challenge.objects.exists()


def test_an_edited_protocol_is_checked_by_key_and_its_change_is_logged(challenge, organizing):
    url = reverse("protocol-edit", args=[challenge.slug])
    organizing.post(url, {"source": TRACK1.replace("\n", "\r\n")})
    assert "decimls: no such key" in organizing.post(url, {"source": f"decimls = 3\n{TRACK1}"}).text
    assert not challenge.log.filter(action="protocol.changed").exists()
    organizing.post(url, {"source": f"# ours\n{TRACK1}", "reason": "A <b>note</b>"})
    assert organizing.get(reverse("protocol-download", args=[challenge.slug])).text.startswith("# ours\n")
    log = organizing.get(reverse("log", args=[challenge.slug]), {"action": "protocol.changed"}).text
    assert "A &lt;b&gt;note" in log
    assert "Created the challenge" not in log


def test_the_log_is_filtered_by_the_areas_that_it_has_in_the_reader_s_language(challenge, organizing):
    url = reverse("log", args=[challenge.slug])
    organizing.post(reverse("protocol-edit", args=[challenge.slug]), {"source": f"# ours\n{TRACK1}", "reason": "Ours"})
    add_member(challenge, "Olga", "auditor", by=None)
    people, settings = (organizing.get(url, {"action": area}).text for area in ("people", "settings"))
    assert [("Olga" in page, "Ours" in page) for page in (people, settings)] == [(True, False), (False, True)]
    chinese = organizing.get(url, headers={"Accept-Language": "zh-CN"}).text
    assert re.findall(r'<option value="(?:settings|people|rating)">(.*?)<', chinese) == ["设置", "人员"]


def test_a_test_set_is_imported_as_a_job_and_its_upload_is_deleted(
    challenge, organizing, zipped, track1_corpus, django_capture_on_commit_callbacks
):
    report = organizing.post(
        reverse("testset", args=[challenge.slug]), {"package": zipped(track1_corpus / "testset")}
    ).url
    assert "No worker is taking jobs" in organizing.get(report).text
    with django_capture_on_commit_callbacks(execute=True):
        run_due_jobs()
    assert "Imported 18 items" in organizing.get(report).text
    assert not Path(challenge.jobs.get(kind="import.testset").payload["path"]).exists()
    items = organizing.get(reverse("testset-items", args=[challenge.slug]), {"language": "zh"}).context["page"]
    assert [item.language for item in items] == ["zh"] * 9


def test_a_rejected_test_set_lists_every_problem(challenge, organizing, zipped, tmp_path):
    (tmp_path / "en").mkdir()
    (tmp_path / "en" / "HD-Track1-T1.jsonl").write_text("{broken\n" * 14)
    package = zipped(tmp_path)
    report = organizing.post(reverse("testset", args=[challenge.slug]), {"package": package}).url
    run_due_jobs()
    page = organizing.get(report).text
    assert "nothing was imported" in page
    assert all(f"HD-Track1-T1.jsonl:{line}<" in page for line in range(1, 15))


def test_only_a_site_administrator_imports_from_the_server(
    challenge, organizing, administrator, client_of, track1_corpus
):
    url, fields = reverse("testset", args=[challenge.slug]), {"path": track1_corpus / "testset"}
    assert "Only a site administrator" in organizing.post(url, fields).text
    assert "no such file" in client_of(administrator).post(url, {"path": "/" + "x" * 900}).text
    assert not challenge.jobs.exists()
    client_of(administrator).post(url, fields)
    run_due_jobs()
    assert challenge.items.count() == 18
    assert (track1_corpus / "testset").is_dir()


def test_a_form_without_a_package_says_so(challenge, organizing):
    assert "Choose a ZIP or a folder first" in organizing.post(reverse("testset", args=[challenge.slug])).text


def test_home_lists_only_ones_own_challenges(challenge, other_challenge, organizing):
    assert list(organizing.get(reverse("home")).context["page"]) == [challenge]
