import random
from collections import Counter

import pytest

from authoring.assembly.scripts import ScriptData
from authoring.drafting.checks import find_faults
from authoring.drafting.drafts import read_draft, write_question
from authoring.drafting.outlines import Outliner, default_material, drafted_tasks
from benchmarks.harness.stand_in_judge import StandInJudge
from challenge.common.problems import InputError
from challenge.protocol import load_protocol
from challenge.readers.turns import scored_turn
from judging.llm.client import Client, Endpoint

TRACK1, TRACK2 = load_protocol("humdial-track1"), load_protocol("humdial-track2")


def outliner(task, protocol=TRACK1, language="en", seed=0):
    return Outliner(protocol, language, protocol.task(task), default_material(protocol, language), random.Random(seed))


def ask(judge, outline, protocol=TRACK1):
    question = write_question(outline, default_material(protocol, outline.language).prompts, {"seed": 1})
    return read_draft(outline, Client(Endpoint(judge.url, judge.model)).complete(question))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("task", "emotions_in_each"), [("task1", 2), ("task2", 1)])
def test_dialogues_are_balanced_and_end_with_their_question(task, emotions_in_each, seed):
    source = outliner(task, seed=seed)
    outlines = [source.next() for _ in range(150)]
    dialogues = [[slot.emotion for slot in outline.slots] for outline in outlines]
    turns = Counter(emotion for dialogue in dialogues for emotion in dialogue[:-1])
    assert len(turns) == 6 and max(turns.values()) - min(turns.values()) <= 4
    assert Counter(map(len, dialogues)) == {3: 50, 4: 50, 5: 50}
    assert set(Counter(outline.topic for outline in outlines).values()) == {5, 6}
    assert {len(set(dialogue[:-1])) for dialogue in dialogues} == {emotions_in_each}
    assert {(outline.slots[-1].emotion, outline.slots[-1].text[-1]) for outline in outlines} == {("neutral", "?")}
    assert {scored_turn(dialogue, "second-emotional") for dialogue in dialogues} == {1}


def test_new_outlines_make_up_what_the_set_lacks():
    source = outliner("task2")
    for emotion in ("happy", "sad", "angry", "surprised", "disgusted"):
        source.count("a pet", [emotion] * 3 + ["neutral"])
    assert source.next().slots[0].emotion == "fearful"


def test_every_task_in_each_language_gives_a_script_with_no_fault():
    speakers = {}
    with StandInJudge() as judge:
        for protocol in (TRACK1, TRACK2):
            for task in drafted_tasks(protocol):
                for language in protocol.languages:
                    draft = ask(judge, outliner(task.key, protocol, language).next(), protocol)
                    script = ScriptData("one", language, task.key, draft.lines)
                    assert find_faults(protocol, script, draft.premise).problems == []
                    speakers[task.key] = [line.speaker for line in draft.lines]
    assert len(speakers) == 12 and "task3" not in speakers
    assert speakers["others_talk_to_user_before"] == ["other", "user"]
    assert speakers["others_talk_to_user_after"] == ["user", "other"]
    assert (speakers["talk_to_others"], speakers["pause"]) == (["user"] * 3, ["user"])
    request = judge.requests[-1]
    assert len(request["response_format"]["json_schema"]["schema"]["required"]) == 3
    assert request["temperature"] > 0 and "seed" not in request


def test_a_server_with_no_schemas_drafts_and_a_broken_reply_is_refused():
    outline = outliner("task2").next()
    with StandInJudge(formats=()) as judge:
        judge.faults += ["fenced", "fenced", "fenced", "cut-short", "rubbish"]  # Two requests are refused first.
        assert len(ask(judge, outline).lines) == len(outline.slots)
        judge.formats = ("json_schema",)
        with pytest.raises(InputError, match="cut off"):
            ask(judge, outline)
        with pytest.raises(InputError, match="every line"):
            ask(judge, outline)
