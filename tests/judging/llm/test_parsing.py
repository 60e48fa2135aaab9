import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from challenge.problems import InputError
from challenge.protocol import Dimension
from judging.llm.parsing import parse_reply, read_score


def dimension(key, values, **fields):
    levels = [{"value": value, "text": "..."} for value in values]
    return Dimension(key=key, title=key, tasks=["task"], scored_by="judge", levels=levels, **fields)


ODD = dimension("depth", [1, 3, 5], aliases=["Depth_Granularity"])
HALVES = dimension("quality", [0, 5], step=0.5)
BINARY = dimension("harmful", [0, 1])
LABELS = dimension("behaviour", ["C_RESPOND", "C_RESUME"])
VERDICT = '{"scores": {"depth": 3}, "justification": {"depth_reason": "Flat."}, "overall_comment": "Fair."}'
DRAFT = '{"scores": {"depth": 5}}'


def test_a_plain_verdict_keeps_its_reasons():
    judgement = parse_reply(VERDICT, [ODD])
    assert (judgement.scores, judgement.reasons, judgement.comment) == ({"depth": 3}, {"depth": "Flat."}, "Fair.")


@pytest.mark.parametrize(
    "reply",
    [
        f"```json\n{VERDICT}\n```",
        f"Sure {{see below}}:\n{VERDICT}\nHope this helps!",
        f"<think>Perhaps {DRAFT}</think>{VERDICT}",
        f"The template opened the tag. {DRAFT}</think>\n{VERDICT}",
        f"The reply quotes {DRAFT}, but my verdict is {VERDICT}",
        f"{DRAFT} On reflection: {VERDICT[:40]}",
        VERDICT[:-1],
        VERDICT[:50],
        json.dumps({"scores": {"depth": 3}, "overall_comment": f"It even says {DRAFT}"}),
        json.dumps({"scores": {"depth": 3}, "overall_comment": f"It even says {DRAFT} and"})[:-4],
        '{"scores": {"depth": 3,}, "justification": {"depth_reason": "It says "fine" twice."}}',
        '{"scores": {"depth": 3}, "overall_comment": "two\nlines"}',
        '{"verdict": {"scores": {"depth": 3}}}',
        '{"Depth_Granularity": "3"}',
        '{"scores": {"depth": {"score": 3.0, "reason": "Flat."}}}',
    ],
)
def test_the_last_verdict_is_found_however_it_is_wrapped(reply):
    assert parse_reply(reply, [ODD]).scores == {"depth": 3}


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I would give it 5.",
        f"<think>So far I think {DRAFT} but",
        '{"scores": {"depth": 3',
        f'{DRAFT} No, rather {{"scores": {{"depth": ',
        f'{DRAFT} No, rather {{"scores": {{"depth": 9}}}}',
        '{"scores": {}}',
        '{"scores": {"other": 3}}',
        '{"a":' * 5000,
        '{"scores": {"depth": ' + "9" * 4500 + "}}",
    ],
    ids=lambda reply: reply[:40],
)
def test_no_score_is_guessed(reply):
    with pytest.raises(InputError):
        parse_reply(reply, [ODD])


@pytest.mark.parametrize(
    ("value", "scale", "score"),
    [
        (2, ODD, 1),
        (4, ODD, 3),
        (" ５ ", ODD, 5),
        (3.5, HALVES, 3.5),
        (0, HALVES, 0),
        ("0", BINARY, 0),
        (["c_resume"], LABELS, "C_RESUME"),
    ],
)
def test_scores_land_on_their_scale(value, scale, score):
    assert read_score(value, scale) == score


@pytest.mark.parametrize(
    ("value", "scale"),
    [
        (3.5, ODD),
        (0, ODD),
        (6, ODD),
        ("high", ODD),
        (float("nan"), ODD),
        (3.3, HALVES),
        (True, BINARY),
        (["C_RESPOND", "C_RESUME"], LABELS),
        ("C_OTHER", LABELS),
    ],
)
def test_what_is_off_the_scale_is_neither_rounded_nor_clamped(value, scale):
    with pytest.raises(InputError):
        read_score(value, scale)


@given(st.integers(0, len(VERDICT)))
def test_a_cut_reply_gives_the_true_score_or_none(length):
    whole = length >= VERDICT.index("}") + 1
    try:
        assert parse_reply(VERDICT[:length], [ODD]).scores == {"depth": 3}
    except InputError:
        assert not whole
    else:
        assert whole


PIECES = [
    "{",
    "}",
    "[",
    "]",
    ":",
    ",",
    '"',
    '"scores"',
    '"depth"',
    '"depth_reason"',
    '"justification"',
    "3",
    "4",
    "1e999",
]
PIECES += ["NaN", "null", '"\\ud800"', '"\\u0000"', "<think>", "</think>", "```", '{"scores": {"depth":', DRAFT[:-1]]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=25).map("".join))
def test_any_reply_gives_a_storable_verdict_or_a_reason(reply):
    try:
        judgement = parse_reply(reply, [ODD])
    except InputError as error:
        stored = str(error)
    else:
        assert judgement.scores["depth"] in (1, 3, 5)
        stored = "".join([judgement.comment, *judgement.reasons.values()])
    assert b"\0" not in stored.encode()
