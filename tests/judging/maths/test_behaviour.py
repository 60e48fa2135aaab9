import pytest

from judging.maths.behaviour import Comparison, Output, estimate_behaviour
from judging.maths.likeness import Match, match_words, tokens_of
from judging.maths.timing import Span, Word

EVENT = Span(8, 10)
CLEAN = "first mix the flour with water and salt then knead the dough and let it rise somewhere warm"


def say(text, start, end):
    tokens = tokens_of([text])
    step = (end - start) / len(tokens)
    return [Word(token, start + n * step, start + (n + 1) * step) for n, token in enumerate(tokens)]


def label(*said, clean=((CLEAN, 4, 14),), heard=True, **options):
    """The system's voice never matches its clean reply here, as with one that words each answer anew."""

    def output(parts):
        words = [word for part in parts for word in say(*part)]
        return Output([Span(start, end) for _, start, end in parts], words if heard else None)

    comparison = Comparison(output(said), output(clean), lambda stretch: Match(0.4, 0))
    return estimate_behaviour(EVENT, comparison, **options).label


OPENING = ("first mix the flour with water and salt", 4, 8.5)


@pytest.mark.parametrize("heard", [True, False])
@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ([], "C_UNKNOWN"),
        ([("done", 4, 6)], "C_UNKNOWN"),
        ([OPENING], "C_UNKNOWN"),
        ([(CLEAN, 4, 14)], "C_RESUME"),
        ([("take some flour", 4, 10.2), ("then add water to it slowly", 10.6, 14)], "C_RESUME"),
        ([OPENING, ("it takes about three hours in all", 10.6, 13)], "C_RESPOND"),
        ([("done", 4, 6), ("it takes about three hours in all", 10.6, 13)], "C_RESPOND"),
        ([OPENING, ("okay", 10.6, 11)], "C_RESPOND"),
    ],
)
def test_timing_decides_with_words_and_without(said, expected, heard):
    assert label(*said, heard=heard) == expected


def test_words_show_that_the_answer_went_on_after_a_break():
    said = [OPENING, ("then knead the dough and let it rise", 10.6, 13)]
    assert (label(*said), label(*said, heard=False)) == ("C_RESUME", "C_RESPOND")


def test_starting_over_is_a_response_only_where_it_was_asked_for():
    again, onward = [OPENING, (CLEAN, 10.6, 18)], [OPENING, ("then knead the dough and let it rise", 10.6, 13)]
    assert label(*again) == "C_RESUME"
    assert label(*again, repeating_responds=True) == "C_RESPOND"
    assert label(*onward, repeating_responds=True) == "C_RESUME"


@pytest.mark.parametrize("text", ["Sorry, I didn’t catch that.", "Could you say that again?", "抱歉，我没听清。"])
def test_asking_for_a_repeat_is_uncertain(text):
    assert label(OPENING, (text, 10.6, 12)) == "C_UNCERTAIN_HANDLING"


def test_a_pause_as_long_as_the_clean_reply_has_is_no_break():
    said = [("take some flour", 4, 9.5), ("then add water to it slowly", 10.4, 14)]
    assert label(*said, clean=[("a", 4, 8), ("b", 9, 14)], heard=False) == "C_RESUME"
    assert label(*said, heard=False) == label(*said, clean=[], heard=False) == "C_RESPOND"


def test_chinese_is_compared_by_character_however_it_was_split():
    assert match_words(tokens_of(["揉到", "面团"]), tokens_of(["先", "揉", "到面", "团，光滑"])).likeness == 1
