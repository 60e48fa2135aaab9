import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judging.maths.choices import Choice, extract_choice

ENGLISH = {"A": "happy", "B": "sad", "C": "angry", "D": "unhappy"}
CHINESE = {"A": "开心", "B": "难过", "C": "生气", "D": "平静"}
SEQUENCES = {"A": "sad → calm", "B": "sad → calm → happy", "C": "angry → sad", "D": "calm → angry"}


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("The answer is B. A would fit if she were smiling.", "B"),
        ("Answer: (c)", "C"),
        ("**Answer:** D", "D"),
        ("The correct option is most likely C, although B is close.", "C"),
        ("I would go with option A because she laughs.", "A"),
        ("The answer is A since she laughs.", "A"),
        ("I wouldn't choose B. I choose C.", "C"),
        ("A tense voice tells me that C is correct.", "C"),
        ("<think>The answer is A? No.</think> The answer is B", "B"),
        (r"So \boxed{D} is the answer", "D"),
        ("Ｂ．她的声音很低", "B"),
        ("答案是Ｃ，因为A和B都不符合。", "C"),
        ("我选择B选项，因为她在叹气。", "B"),
        ("不选A，应该选D。", "D"),
        ("正确答案：【A】", "A"),
        ("我觉得是C吧", "C"),
        ("A不对，B最符合。", "B"),
        ("b", "B"),
        ("A", "A"),
        ("A. She sounds pleased, not sad.", "A"),
        ("A because she laughs", "A"),
        ("A happy", "A"),
        ("A\nShe laughs throughout.", "A"),
        ("(D) the voice drops", "D"),
        ("选项C。语气很冲。", "C"),
    ],
)
def test_a_named_letter_is_found(reply, letter):
    assert extract_choice(reply, ENGLISH).letter == letter


@pytest.mark.parametrize(
    ("reply", "options", "letter"),
    [
        ("A person who talks like this is sad.", ENGLISH, "B"),
        ("The answer is a bit hard, but she seems angry.", ENGLISH, "C"),
        ("She is unhappy.", ENGLISH, "D"),
        ("She is not happy, she is sad.", ENGLISH, "B"),
        ("她听起来很难过。", CHINESE, "B"),
        ("她非常难过，特别难过。", CHINESE, "B"),
        ("她并不开心，而是生气。", CHINESE, "C"),
        ("It went sad, calm, happy.", SEQUENCES, "B"),
        ("Sad -> calm.", SEQUENCES, "A"),
    ],
)
def test_the_only_quoted_option_is_taken(reply, options, letter):
    assert extract_choice(reply, options) == Choice(letter, "quoted option")


@pytest.mark.parametrize(
    "reply", ["The answer is A or B.", "答案是A或者B", "A/B", "She is sad and angry.", "I pick A. No, the answer is B."]
)
def test_two_choices_are_ambiguous(reply):
    assert extract_choice(reply, ENGLISH) == Choice(None, "ambiguous")


@pytest.mark.parametrize(
    "reply",
    ["", "A lovely question!", "I'd rather not say.", "The answer is E.", "Because.", "D is wrong.", "我不知道"],
)
def test_no_choice_is_unreadable(reply):
    assert extract_choice(reply, ENGLISH) == Choice(None, "unreadable")


@settings(derandomize=True, max_examples=60)
@given(st.text(max_size=80))
def test_any_text_gives_an_offered_letter_or_none(reply):
    assert extract_choice(reply, CHINESE).letter in {*CHINESE, None}
