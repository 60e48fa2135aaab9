import pytest

from challenge.common.names import find_named
from challenge.common.problems import InputError


@pytest.mark.parametrize("typed", ["星火(A)", "星火（A）", " 星火（ａ） "])
def test_case_width_and_spaces_do_not_make_another_name(typed):
    assert find_named(typed, ["Maple", "星火(A)"]) == "星火(A)"


def test_an_unknown_name_finds_nothing():
    assert find_named("Maple 2", ["Maple"]) is None


def test_only_the_exact_spelling_chooses_between_two_names_that_are_the_same():
    both = ["星火(A)", "星火（A）"]
    assert [find_named(name, both) for name in both] == both
    with pytest.raises(InputError, match="could mean any of"):
        find_named("星火(a)", both)
