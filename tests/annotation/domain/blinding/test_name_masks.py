import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.domain.blinding.name_masks import MASK, mask_names

NAMES = ["Basalt", "Lingcon Insight", "NJU-TencentHY", "Rain", "小爱同学", "Café Noir", "C++", "***", "Team A"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("I am Basalt.", "I am #."),
        ("BASALT's BasaltBot", "#'s #Bot"),
        ("我是Ｂａｓａｌｔ，你好", "我是#，你好"),
        ("lingcon_insight and LingconInsight", "# and #"),
        ("from nju tencenthy", "from #"),
        ("我是小爱同学。我是Rain助手", "我是#。我是#助手"),
        ("Ba\u200bsalt at CAFE NOIR or Cafe\u0301 Noir!", "# at # or #!"),
        ("Rain stopped the training.", "# stopped the training."),
        ("Team A, Lingcon Insights and the team at work", "#, #s and the team at work"),
        ("A tuba, salt and pepper.", "A tuba, salt and pepper."),
    ],
)
def test_a_name_is_masked_however_it_is_written_and_other_words_are_left(text, shown):
    assert mask_names(text, NAMES) == shown.replace("#", MASK)


@given(st.text(), st.text(), st.text(st.characters(categories=["Lu", "Ll", "Nd"], max_codepoint=0x24F), min_size=5))
def test_no_surroundings_hide_a_name_from_the_mask(before, after, name):
    assert name not in mask_names(f"{before} {name} {after}", [name])


@given(st.text())
def test_text_without_a_name_is_unchanged(text):
    assert mask_names(text, ["Zyxwvuts"]) == mask_names(text, []) == text
