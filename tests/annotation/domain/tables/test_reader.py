import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotation.domain.tables.reader import read_ratings
from annotation.domain.tables.scales import guess_scale
from annotation.domain.tables.summary import measure_groups
from challenge.common.problems import InputError
from challenge.common.tables.writer import Sheet, write_xlsx

HEADER = "rater,system,item,language,dimension,score\n"


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        (tmp_path / "r.csv").write_text(text, encoding="utf-8")
        return read_ratings(tmp_path / "r.csv")

    return read_text


def plain(table):
    return [(row.rater, row.system, row.item, row.language, row.dimension, row.score) for row in table.rows]


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "Ann,A,d1,zh,warmth,4\nAnn,A,d1,zh,clarity,2",
        "评分员,队伍,对话编号,语言,维度,分数\nAnn,A,d1,中文,warmth,4分\nAnn,A,d1,CN,clarity,２",
        "Score (1-5);Criterion;Lang;Dialogue ID;Model;Annotator\n"
        "4,0;warmth;zh-CN;d1;A;Ann\n2 - poor;clarity;zh;d1;A;Ann",
        "Ratings, round 1\n\nListener,Team,Sample,Language,warmth (1-5),clarity (1-5),Comment\nAnn,A,d1,zh,4,2,fine",
        ",id,rater_id,rater_name,system,item,language,Score (warmth),Score (clarity),Age\n"
        "0,7,Ann,A. Lee,A,d1,zh,4,2,31",
        "评分员 Rater,系统/System,item,language,warmth,clarity\nAnn,A,d1,zh,4,2\nMean,,,,4,2",
    ],
)
def test_usual_layouts_give_the_same_ratings(read, text):
    assert plain(read(text)) == [("Ann", "A", "d1", "zh", "warmth", 4), ("Ann", "A", "d1", "zh", "clarity", 2)]


def test_systems_that_differ_only_in_case_or_width_are_one_but_raters_are_not(read):
    table = read("rater,system,item,score\nAnn,Aurora,1,4\nann,ＡＵＲＯＲＡ,2,5\nTotal,,3,9")
    assert [(row.rater, row.system) for row in table.rows] == [("Ann", "Aurora"), ("ann", "Aurora")]


def test_one_column_per_rater(read):
    table = read("item,Rater 1,Rater 2,RT\nd1,4,5,812\nd2,NA,3,790")
    assert [(row.rater, row.item, row.score) for row in table.rows] == [
        ("Rater 1", "d1", 4),
        ("Rater 2", "d1", 5),
        ("Rater 2", "d2", 3),
    ]
    assert [str(warning) for warning in table.warnings] == [
        "r.csv:3: Empty scores were skipped: 1, the first on this line."
    ]


def test_judges_are_marked_and_may_give_fractions(read):
    table = read("rater,item,score,kind\nAnn,d1,4,Human\ngpt,d1,3.67,LLM\nBo,d1,2,人工")
    assert [(row.kind, row.score) for row in table.rows] == [("human", 4), ("judge", 3.67), ("human", 2)]
    assert measure_groups(table.rows)[0].agreement.ratings == 2


def test_a_sheet_named_after_a_language_gives_that_language(tmp_path):
    with (tmp_path / "r.xlsx").open("wb") as target:
        write_xlsx(target, [Sheet(title, ["rater", "item", "score"], [["Ann", 1, 4]]) for title in ("中文", "English")])
    assert [row.language for row in read_ratings(tmp_path / "r.xlsx").rows] == ["zh", "en"]


def test_a_repeat_is_left_out_with_both_lines_named(read):
    table = read("rater,item,score\nAnn,d1,4\nAnn,d1,2")
    assert [row.score for row in table.rows] == [4]
    assert str(table.warnings[0]).startswith("r.csv:3: Ann already scored this clip on line 2.")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Ann,A,d1,4\nBo,A,d1,5", "r.csv:1: No column is headed “item”.*found are: Ann, A, d1, 4"),
        ("system,item,score\nA,d1,4", "No column is headed “rater”"),
        ("rater,item,opinion\nAnn,d1,good", "No column is headed “score”"),
        ("rater,item,dimension,score,rating\nAnn,d1,x,4,4", "Both “score” and “rating”"),
        ("rater,annotator,item,score\nAnn,x,d1,4\nBo,x,d1,4", "Both “rater” and “annotator”"),
        ("rater,item,warmth,Warmth\nAnn,d1,4,5", "Two columns are headed"),
        ("rater,item,score\nAnn,d1,4,5", "r.csv:2: This line has more cells"),
        ("rater,item,score,kind\nAnn,d1,4,robot", "neither human nor judge"),
        (HEADER, "has no scores"),
    ],
)
def test_an_unclear_table_is_refused_with_the_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_every_bad_line_is_reported_at_once(read):
    with pytest.raises(InputError) as caught:
        read("rater,item,score\nAnn,d1,4-5\n,d1,4\nAnn,d2,inf")
    assert str(caught.value).splitlines() == [
        "r.csv:2: “4-5” is not a score.",
        "r.csv:3: The cell under “rater” is empty.",
        "r.csv:4: “inf” is not a score.",
    ]


@pytest.mark.parametrize(
    ("scores", "scale"), [([3, 4], (1, 5)), ([0, 1], (0, 1)), ([2, 6], (1, 7)), ([-1, 3], (-3, 3)), ([35], (0, 100))]
)
def test_the_scale_is_the_smallest_usual_one(scores, scale):
    assert guess_scale(scores) == scale


cells = st.sampled_from(["", "a", "b", "1", "4.5", "-3", "1e9", "NA", "#", "Mean", "judge", "zh", '"', "分"])
headings = st.sampled_from(["rater", "item", "score", "dimension", "kind", "type", "id", "x", "r1", "r2", "", "(1)"])


@settings(
    max_examples=150, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.lists(headings, max_size=3), st.lists(st.lists(cells, min_size=2, max_size=5), max_size=4))
def test_any_table_is_measured_or_refused(read, more_headings, rows):
    try:
        table = read("\n".join(",".join(row) for row in [["rater", "item", *more_headings], *rows]))
        groups = measure_groups(table.rows)
    except InputError as error:
        assert all(problem.file == "r.csv" for problem in error.problems)
    else:
        assert all(row.rater and row.item and row.dimension for row in table.rows)
        assert sum(group.agreement.ratings for group in groups) == sum(row.kind == "human" for row in table.rows)
