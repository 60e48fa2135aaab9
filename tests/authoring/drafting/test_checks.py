import pytest

from authoring.drafting.checks import find_faults
from challenge.protocol import load_protocol
from tests.fixtures.script_samples import TURNS, dialogue, scenario

FIRST, SECOND, QUESTION = TURNS
REQUEST = "How do I bake bread at home?"


def with_second(text, **about):
    return dialogue(turns=[FIRST, (text, "sad"), QUESTION], **about)


@pytest.mark.parametrize(
    ("script", "fault"),
    [
        (dialogue(), None),
        (with_second("我把整袋面包落在车上了。"), "not in the script's language"),
        (with_second(FIRST[0].upper()), "repeats an earlier line"),
        (with_second("(sighs) I have lost the bag."), "direction or a label"),
        (with_second("The user feels sad about bread."), "direction or a label"),
        (with_second("The baker came and said:"), "direction or a label"),
        (with_second("Bread."), "too short"),
        (with_second("so very sad " * 40), "too long"),
        (with_second("Well, my sister moved away last week.", task="task2"), "states the cause"),
        (with_second("Her room is so tidy now.", task="task2"), None),
        (dialogue(turns=[FIRST, QUESTION], task="task2"), "three to five"),
        (dialogue(turns=[FIRST, SECOND, ("That is all for now.", "neutral")]), "should be the user's question"),
        (dialogue(turns=[FIRST, (SECOND[0], "happy"), QUESTION]), "emotion should change"),
        (dialogue(turns=[FIRST, (SECOND[0], ""), QUESTION]), "has no emotion"),
        (scenario("backchannel", REQUEST, "Mm."), None),
        (scenario("backchannel", "在家怎么烤面包？", "嗯嗯", language="zh"), None),
        (scenario("backchannel", REQUEST, "Yes, and could you also tell me about cake?"), "too long"),
        (scenario("ask", "在家怎么烤面包？", "And how long for?", language="zh"), "not in the script's language"),
        (scenario("ask", REQUEST, "I have an oven at home."), "should be a question"),
        (scenario("ask", REQUEST), "has 2 lines"),
        (scenario("pause", "I would like to... [break] bake some bread."), None),
        (scenario("pause", f"{REQUEST} [break] With rye."), "complete before the pause"),
    ],
)
def test_a_script_gets_exactly_its_fault(script, fault):
    protocol = load_protocol("humdial-track1" if script.task.startswith("task") else "humdial-track2")
    found = [str(problem) for problem in find_faults(protocol, script, "My sister moved away").problems]
    assert len(found) == bool(fault) and all(fault in each for each in found), found
