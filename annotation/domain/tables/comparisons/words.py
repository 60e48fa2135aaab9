"""What people call the two sides of a pair, the column of answers, and the answers, in English and Chinese."""

import re
from itertools import product

from challenge.common.tables.headers import Vocabulary

_SYSTEM = "system sys model team condition method submission 系统 模型 队伍 方法".split()  # noqa: SIM905
_CLIP = "sample clip audio reply response answer option voice stimulus side 样本 音频 回复 选项".split()  # noqa: SIM905
_MARKS = {"a": ("a", "1", "first", "left", "甲", "左", "左边"), "b": ("b", "2", "second", "right", "乙", "右", "右边")}


def _marked(nouns: list[str], side: str) -> list[str]:
    return [name for noun, mark in product(nouns, _MARKS[side]) for name in (noun + mark, mark + noun)]


def _headings(nouns: list[str]) -> Vocabulary:
    return Vocabulary(
        {f"system_{side}": [name + end for name in _marked(nouns, side) for end in ("", "id", "name")] for side in "ab"}
    )


# The plainest headings come first. `audio_a` is not among them, as it usually holds a file's name.
SIDE_COLUMNS = (_headings(_SYSTEM), _headings(["", "option", "side", "player", "candidate"]))

ANSWER_COLUMNS = (
    Vocabulary(
        {
            "choice": [
                *("preference", "preferred", "pref", "winner", "better", "chosen", "selected", "selection", "pick"),
                *("preferred system", "preferred model", "winning system", "winner model", "better system"),
                *("选择", "偏好", "胜者", "胜出", "获胜方", "更好", "哪个更好"),
            ],
            "cmos": ["ccr", "cmos score", "comparison score", "比较分"],
        }
    ),
    Vocabulary(
        {
            "choice": [
                *("score", "rating", "answer", "response", "vote", "result", "outcome", "verdict", "decision"),
                *("judgement", "judgment", "label", "value", "结果", "答案", "评分", "分数", "得分", "打分"),
            ]
        }
    ),
)
# Such a column holds sides too, but choosing one is no praise.
AGAINST = re.compile(
    r"(?<![a-z])(?:los(?:er|ing|t)|wors[et]|rejected|dispreferred|less|least)(?![a-z])|更差|较差|最差|败者|负方|输家"
)


def _choosing(side: str, ordinal: str) -> list[str]:
    names = [*_marked(["", *_SYSTEM, *_CLIP], side), *ordinal.split()]
    endings = ("", "better", "is better", "wins", "win", "preferred", "更好", "好", "胜")
    return [*(name + end for name in names for end in endings), *(f"prefer {name}" for name in names)]


SIDES = Vocabulary(
    {
        "a": _choosing("a", "1st 第一个 前者"),
        "b": _choosing("b", "2nd 第二个 后者"),
        "tie": [
            *("tied", "draw", "equal", "equally good", "equally bad", "same", "the same", "about the same", "similar"),
            *("both", "both good", "both bad", "neither", "neutral", "no preference", "no pref", "np", "no difference"),
            *("平", "平局", "持平", "打平", "一样", "一样好", "一样差", "相同", "差不多", "都好", "都不好"),
            *("无偏好", "没有偏好", "无差别", "无差异", "没有区别", "难分高下"),
        ],
    }
)
SIGNS = {"=": "tie", "a=b": "tie", "a>b": "a", "b<a": "a", "a<b": "b", "b>a": "b"}

# The categories of ITU-T P.800 annex E, which describe the second against the first.
GRADES = Vocabulary(
    {
        "3": ["much better", "好很多", "好得多"],
        "2": ["better", "更好", "较好"],
        "1": ["slightly better", "稍好", "略好"],
        "0": ["about the same", "same", "差不多"],
        "-1": ["slightly worse", "稍差", "略差"],
        "-2": ["worse", "更差", "较差"],
        "-3": ["much worse", "差很多", "差得多"],
    }
)
