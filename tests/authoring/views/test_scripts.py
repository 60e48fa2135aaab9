import re
from urllib.parse import unquote

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import resolve, reverse

from authoring.domain.casting import cast_part
from authoring.domain.plans import material_of
from authoring.domain.scripts import add_scripts, edit_script
from authoring.domain.takes import store_take
from challenge.accounts.members import add_member
from challenge.jobs.execution import run_due_jobs
from challenge.protocol.loader import read_protocol_source
from judging.domain.judges import default_judge
from tests.fixtures.actors import approved_script, ready_actor, spoken, wav_of
from tests.fixtures.script_samples import TURNS, dialogue
from tests.fixtures.studies import make_challenge


class Site:
    def __init__(self, client_of, protocol):
        self.challenge = make_challenge(read_protocol_source(protocol))
        self.client = client_of(add_member(self.challenge, "Olga", "organizer", by=None).user)

    def get(self, name, *arguments, **query):
        return self.client.get(reverse(name, args=[self.challenge.slug, *arguments]), query)

    def post(self, name, *arguments, **data):
        return self.client.post(reverse(name, args=[self.challenge.slug, *arguments]), data, follow=True)


@pytest.fixture
def site(client_of):
    return Site(client_of, "humdial-track1")


def test_scenarios_are_drafted_shown_with_their_cue_and_approved_together(client_of, stand_in):
    site = Site(client_of, "humdial-track2")
    counts = {"en/others_talk_to_user_before/test": 1, "zh/pause/dev": 1}
    site.post("scripts-draft", judge=default_judge().pk, **counts)
    run_due_jobs()
    page = site.get("scripts", language="en", task="no such task")
    assert [line.marks for row in page.context["rows"] for line in row.lines] == [["Another person", "Cue"], []]
    site.post("scripts-review", status="approved", scripts=" ".join(site.get("scripts").context["unflagged"]))
    assert site.challenge.scripts.filter(status="approved").count() == 2
    assert "Pause" in site.get("scripts-balance", approved="on").text


def test_the_checklist_leads_to_the_first_stage_with_work_left(site):
    def next_page():
        return resolve(site.get("challenge-overview").context["next_step"].url).url_name

    assert next_page() == "testset"
    script = approved_script(site.challenge, "task1", ["en-user-ask"], "sad", status="draft")
    assert next_page() == "scripts"
    site.challenge.scripts.update(status="approved")
    assert next_page() == "actors"
    script.refresh_from_db()
    cast_part(script, "user", ready_actor(site.challenge, "Ann"), by=None)
    assert next_page() == "takes"
    take = store_take(script.lines.get(), wav_of(spoken()), source="booth")
    site.post("takes-review", take=take.pk, accept="on")
    assert next_page() == "assemble"


def test_the_actors_links_can_be_saved_as_a_table(site):
    page = site.post("actors", names="王芳", language="zh", split="test", days=30).text
    saved, shown = (
        re.search(r'href="data:text/csv;charset=utf-8,([^"]+)"', page),
        re.search(r'value="(http[^"]+)', page),
    )
    assert unquote(saved[1]).splitlines() == ["\ufeffname,link", f"王芳,{shown[1]}"]


def test_the_filter_finds_flagged_scripts_and_their_text_stays_text(site):
    marked = [("<script>alert(1)</script> is what it said", "happy"), ("Now I want to go home.", "sad"), TURNS[2]]
    add_scripts(site.challenge, [dialogue(), dialogue("copy"), dialogue("marked", marked)])
    page = site.get("scripts", flagged="on")
    assert [(row.script.item, str(row.original)) for row in page.context["rows"]] == [
        ("copy", "one"),
        ("marked", "None"),
    ]
    assert "<script>alert" not in page.text and page.context["unflagged"] == []
    assert [line.marks for line in page.context["rows"][0].lines] == [[], ["Scored in: Empathetic reply"], []]


def test_an_edit_from_a_stale_page_undoes_nothing(site):
    (script,) = add_scripts(site.challenge, [dialogue()])
    form = site.get("script", script.pk).context["form"]
    typed = {**form.initial, "text1": "Such a good loaf today.", "approve": ""}
    edit_script(script, dialogue(turns=[TURNS[0], ("It is gone for good.", "sad"), TURNS[2]]), None)
    refused = site.post("script", script.pk, seen=form.seen, **typed)
    assert "Nothing was saved" in refused.text
    site.post("script", script.pk, **refused.context["form"].data.dict())
    assert [line.text for line in script.lines.all()[:2]] == ["Such a good loaf today.", "It is gone for good."]
    assert site.challenge.scripts.get().status == "approved"


def test_prompts_are_saved_for_one_language_and_restored(site):
    form, ours = site.get("scripts-prompts", "zh").context["form"], material_of(site.challenge, "zh")
    site.post("scripts-prompts", "zh", seen=form.seen, **form.initial | {"topics": " 冰壶\r\n\r\n冰壶\r\n围棋"})
    assert material_of(site.challenge, "zh") == ours.model_copy(update={"topics": ["冰壶", "围棋"]})
    assert "冰壶" not in material_of(site.challenge, "en").topics
    site.post("scripts-prompts", "zh", restore="")
    assert material_of(site.challenge, "zh") == ours


def test_a_bad_spreadsheet_is_reported_by_line(site):
    header = b"".join(site.get("scripts-download", "csv").streaming_content)
    page = site.post("scripts-sheet", file=SimpleUploadedFile("a.csv", header + b"a,fr,task1,1,user,Bonjour"))
    assert "a.csv:2" in page.text and not site.challenge.scripts.exists()


@pytest.mark.parametrize(("protocol", "is_offered"), [("humdial-track2", True), ("multi-bench", False)])
def test_building_is_offered_only_where_it_can_be_assembled(client_of, protocol, is_offered):
    site = Site(client_of, protocol)
    assert ("Build one" in site.get("testset").text) == is_offered
    for name in ("scripts", "scripts-draft", "scripts-sheet", "scripts-balance"):
        assert ("cannot be built here" in site.get(name).text) != is_offered
