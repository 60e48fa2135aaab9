import io

import pytest

from authoring.domain.script_sheets import import_scripts, script_sheet
from authoring.domain.scripts import add_scripts, data_of, edit_script, near_duplicates, review_scripts
from authoring.models import Actor, Take
from challenge.common.problems import InputError
from challenge.common.tables.writer import write_csv, write_xlsx
from challenge.protocol.loader import read_protocol_source
from tests.fixtures.script_samples import TURNS, dialogue
from tests.fixtures.studies import make_challenge

FIRST, SECOND, QUESTION = TURNS
HEADER = "item,language,task,line,speaker,text,status\n"


@pytest.fixture
def challenge(db):
    return make_challenge()


def stored(challenge):
    return {data_of(script) for script in challenge.scripts.all()}


def test_a_review_changes_all_or_none_and_only_its_own_challenge(challenge):
    good, broken = add_scripts(challenge, [dialogue(), dialogue("two", [FIRST, (SECOND[0], ""), QUESTION])])
    (foreign,) = add_scripts(make_challenge(), [dialogue()])
    with pytest.raises(InputError, match="Line 2 of two has no emotion"):
        review_scripts(challenge, [good.pk, broken.pk], "approved", None)
    assert not challenge.scripts.filter(status="approved").exists()
    assert review_scripts(challenge, [good.pk, foreign.pk], "approved", None) == 1
    edit_script(broken, dialogue("two"), None)
    assert challenge.scripts.get(item="two").faults == []


def test_near_duplicates_follow_edits_and_rejections_over_tasks_and_splits(challenge):
    first, second, third = add_scripts(challenge, [dialogue(), dialogue(task="task2", split="dev"), dialogue("three")])
    assert near_duplicates(challenge) == {second.pk: first.pk, third.pk: first.pk}
    review_scripts(challenge, [first.pk], "rejected", None)
    assert near_duplicates(challenge) == {third.pk: second.pk}
    edit_script(third, dialogue(turns=[("We won at last!", "happy"), ("They took it back.", "angry"), QUESTION]), None)
    assert near_duplicates(challenge) == {}


def test_a_script_leaves_its_actors_split_only_before_it_has_takes(challenge):
    (script,) = add_scripts(challenge, [dialogue()])
    actor = Actor.objects.create(challenge=challenge, name="Ann", language="en", split="test")
    script.castings.create(speaker="user", actor=actor)
    take = Take.objects.create(line=script.lines.first(), actor=actor, text=FIRST[0], seconds=1, rate=16_000)
    edit_script(script, dialogue(turns=[FIRST, ("It is gone for good.", "sad"), QUESTION]), None)
    with pytest.raises(InputError, match="has takes"):
        edit_script(script, dialogue(split="dev"), None)
    assert Take.objects.get() == take
    take.delete()
    edit_script(script, dialogue(split="dev"), None)
    assert not script.castings.exists()


@pytest.mark.parametrize("write", [write_csv, lambda file, sheet: write_xlsx(file, [sheet])])
def test_scripts_come_back_from_their_spreadsheet_as_they_were(challenge, write):
    turns = [("=1+1，我说的是“二”", "happy"), ('-"Quoted",\nand two lines', "sad"), QUESTION]
    about = {"split": "dev", "status": "approved", "topic": "面包", "drafted_by": "a model"}
    add_scripts(challenge, [dialogue("007", turns, language="zh", **about), dialogue(status="rejected")])
    write(file := io.BytesIO(), script_sheet(challenge))
    again = import_scripts(challenge, file.getvalue(), "lines", None)
    assert "New scripts: 0. Changed: 0. Unchanged: 2." in str(again.summary)
    import_scripts(other := make_challenge(), file.getvalue(), "lines", None)
    assert stored(other) == stored(challenge)


def test_an_old_table_undoes_nothing_unseen(challenge):
    add_scripts(challenge, [dialogue("kept"), dialogue("both", [SECOND, FIRST, QUESTION], topic="buses")])
    write_csv(file := io.BytesIO(), script_sheet(challenge))
    review_scripts(challenge, challenge.scripts.values_list("pk", flat=True), "approved", None)
    imported = import_scripts(challenge, file.getvalue().replace(b"buses", b"bags"), "old.csv", None)
    assert dict(challenge.scripts.values_list("item", "status")) == {"kept": "approved", "both": "draft"}
    assert list(map(str, imported.changes)) == [
        "Script en/task1/both\nstatus: from “approved” to “draft”.\ntopic: from “buses” to “bags”."
    ]
    both, kept = map(str, imported.warnings)
    assert "both was also changed" in both and "kept was changed after" in kept


def test_a_name_that_lost_its_zeros_in_a_spreadsheet_adds_no_twin(challenge):
    add_scripts(challenge, [dialogue("0007", topic="bread")])
    write_csv(file := io.BytesIO(), script_sheet(challenge))
    with pytest.raises(InputError, match=r"a.csv:2: “7” could be the script “0007”"):
        import_scripts(challenge, file.getvalue().replace(b"0007,", b"7,"), "a.csv", None)
    head, _, tail = file.getvalue().rpartition(b",bread,")
    (warning,) = import_scripts(challenge, head + b",buses," + tail, "a.csv", None).warnings
    assert "differ in topic, so “bread” counts" in str(warning)


def test_an_import_updates_known_scripts_and_is_all_or_nothing(db):
    challenge = make_challenge(read_protocol_source("humdial-track2"))
    pause = "p,en,pause,1,user,I would like to,\np,en,pause,2,user,bake some bread,\n"
    third = "t,en,others_talk_to_user_before,1,Bo,Tea is ready,{}\nt,en,others_talk_to_user_before,2,Al,What is rye?,\n"
    with pytest.raises(InputError, match=r"a\.csv:4: The column status holds “maybe”"):
        import_scripts(challenge, (HEADER + pause + third.format("maybe")).encode(), "a.csv", None)
    assert not challenge.scripts.exists()
    imported = import_scripts(challenge, (HEADER + pause + third.format("通过")).encode("gbk"), "a.csv", None)
    assert "names are not kept" in str(imported.warnings[0])
    import_scripts(challenge, f"{HEADER}p,en,pause,1,user,I want to [break] bake,\n".encode(), "b.csv", None)
    assert {(each.status, *((line.speaker, line.text) for line in each.lines)) for each in stored(challenge)} == {
        ("draft", ("user", "I want to [break] bake")),
        ("approved", ("other", "Tea is ready"), ("user", "What is rye?")),
    }
