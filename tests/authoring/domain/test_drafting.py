import pytest

from authoring.domain.balance import measure_balance
from authoring.domain.drafting import draft_script, drafting_progress, start_drafting, stop_drafting
from authoring.domain.plans import Group, material_of, save_material
from authoring.domain.scripts import review_scripts
from benchmarks.harness.stand_in_judge import material_of as prompt_of
from challenge.common.problems import InputError
from challenge.jobs.execution import run_due_jobs
from judging.domain.judges import default_judge
from tests.fixtures.studies import make_challenge

ENGLISH, CHINESE = Group("en", "task1", "test"), Group("zh", "task2", "dev")


@pytest.fixture
def challenge(db, stand_in):
    return make_challenge()


def draft(challenge, counts):
    queued = start_drafting(challenge, default_judge(), counts)
    run_due_jobs()
    return queued


def test_the_plan_is_filled_once_and_rejected_scripts_are_replaced(challenge):
    counts = {ENGLISH: 3, CHINESE: 1}
    assert (draft(challenge, counts), draft(challenge, counts)) == (4, 0)
    draft_script(challenge.jobs.first())  # as after a lost lease
    review_scripts(challenge, [challenge.scripts.filter(language="en")[0].pk], "rejected", None)
    assert draft(challenge, counts) == 1
    assert set(challenge.scripts.values_list("language", "task", "split", "drafted_by")) == {
        (*ENGLISH, "stand-in"),
        (*CHINESE, "stand-in"),
    }
    balance = measure_balance(challenge, "test")
    assert balance.tasks == {("task1", "en"): 3, ("task3", "en"): 3}
    assert balance.lengths == {("3", "en"): 1, ("4", "en"): 1, ("5", "en"): 1}
    assert (balance.emotions.total(), balance.scored.total()) == (9, 3)
    assert not measure_balance(challenge, approved_only=True).tasks


def test_the_organizers_own_material_is_used(challenge, stand_in):
    material = material_of(challenge, "en")
    material.topics, material.emotions = ["{curling}"], ["proud", "ashamed"]
    material.prompts["task1"], material.questions["task1"] = "Write {badly}.", []
    save_material(challenge, "en", material)
    draft(challenge, {ENGLISH: 1})
    assert prompt_of(stand_in.requests[0]).startswith("Write {badly}.\n\nTopic: {curling}")
    script = challenge.scripts.get()
    assert ({line.emotion for line in script.lines.all()}, script.faults) == ({"proud", "ashamed", "neutral"}, [])
    material.emotions = ["proud", "中性"]
    with pytest.raises(InputError, match="Leave out neutral"):
        save_material(challenge, "en", material)


def test_a_poor_reply_is_asked_for_again_and_the_last_is_kept_with_its_faults(challenge, stand_in):
    stand_in.faults += ["rubbish"] * 4
    stand_in.write = lambda prompt, key: f"Only English in {key} here"
    draft(challenge, {CHINESE: 2})
    progress = drafting_progress(challenge)
    assert (len(stand_in.requests), progress.drafted, progress.total, progress.unfinished) == (6, 1, 2, 0)
    assert [(str(why), count) for why, count in progress.failures] == [
        ("The model's reply does not hold every line of the script.", 1)
    ]
    assert "language" in challenge.scripts.get().faults[0]["message"]["template"]


def test_a_wrong_key_stops_all_and_a_busy_server_is_waited_for(challenge, stand_in):
    stand_in.faults += ["401", "429"]
    draft(challenge, {ENGLISH: 3})
    progress = drafting_progress(challenge)
    assert (len(stand_in.requests), progress.unfinished) == (1, 0)
    assert "refused the key" in str(progress.failures[0][0])
    stand_in.retry_after = "50"
    draft(challenge, {ENGLISH: 3})
    assert drafting_progress(challenge).unfinished == 3
    with pytest.raises(InputError, match="under way"):
        draft(challenge, {ENGLISH: 3})
    stop_drafting(challenge)
    assert draft(challenge, {ENGLISH: 3}) == challenge.scripts.count() == 3
