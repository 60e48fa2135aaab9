from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.domain.tables.scales import find_codes

FIVE = [1, 2, 3, 4, 5] * 4


def table(scores):
    return "rater,item,score\n" + "".join(f"r{n % 2},{n // 2},{score}\n" for n, score in enumerate(scores))


@pytest.mark.parametrize("command", ["agreement", "calibrate"])
@pytest.mark.parametrize(
    ("scores", "code"),
    [
        *((FIVE, code) for code in (-1, -9, -99, -999, 9, 98, 99, 999, 9999, 44444, 45)),
        *(([*range(0, 101, 5)], code) for code in (-1, 999, 12345)),
        ([-3, -2, -1, 0, 1, 2, 3] * 2, -99),
        ([*range(1, 11)], 99),
    ],
)
def test_a_value_apart_from_the_scale_is_never_a_rating(run, command, scores, code):
    options = ["--judge", "r1"] if command == "calibrate" else []
    refused = run(table([code, *scores]), *options, command=command)
    assert refused["groups"] is None
    assert f"r.csv:2: The value {code} lies apart" in refused["stderr"]
    assert run(table([code, *scores]), *options, "--missing", f"{code}.0", command=command)["groups"]


@pytest.mark.parametrize(("scores", "value", "scale"), [(FIVE, 0, "0-5"), ([*range(1, 8)] * 3, 9, "1-9")])
def test_a_value_that_may_be_either_is_counted_with_a_warning(run, scores, value, scale):
    (warning,) = run(table([value, *scores]))["warnings"]
    assert f"--missing={value}" in warning
    assert run(table([value, *scores]), "--scale", scale)["warnings"] == []


def test_calibrate_holds_scores_to_a_stated_scale(run):
    refused = run(table([44444, *FIVE]), "--judge", "r1", "--scale", "1-5", command="calibrate")
    assert "44444 is off the scale from 1 to 5" in refused["stderr"]
    (group,) = run(table(FIVE), "--judge", "r1", "--scale", "1-7", command="calibrate")["groups"]
    assert group["levels"] == [1, 2, 3, 4, 5, 6, 7]


@given(
    st.sampled_from([(0, 1), (1, 5), (1, 7), (1, 9), (0, 10), (0, 100), (-1, 1), (-3, 3), (-4, 0), (-50, 50)]),
    st.data(),
)
def test_a_scale_whose_levels_are_all_used_has_no_codes(scale, data):
    levels = range(scale[0], scale[1] + 1)
    assert find_codes(Counter([*levels, *data.draw(st.lists(st.sampled_from(levels)))]))[0] == []
