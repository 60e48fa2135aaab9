import json

import pytest
from click.testing import CliRunner

import humdial
from humdial.cli import main

# X beats Y three times in four, with each coming first as often.
WINS = [("X", "Y", "a"), ("Y", "X", "b"), ("X", "Y", "tie"), ("Y", "X", "tie")] * 3


def table(tmp_path, words, header="rater,item,system_a,system_b,choice", rows=WINS):
    lines = [f"r{n % 3},i{n // 3},{a},{b},{words.get(side, side)}" for n, (a, b, side) in enumerate(rows)]
    (path := tmp_path / "pairs.csv").write_text("\n".join([header, *lines]), encoding="utf-8")
    return path


def run(*arguments):
    return CliRunner().invoke(main, ["preferences", *map(str, arguments)])


def lead(result):
    ((pair,),) = (group.pairs for group in result.groups)
    return pair.first, pair.value


def test_strengths_match_the_reference(reference_data):
    expected = json.loads((reference_data / "comparisons/expected.json").read_text())["llmfao-pairs"]["strength"]
    (group,) = json.loads(run(reference_data / "comparisons/llmfao-pairs.csv", "--json").stdout)["groups"]
    assert {each["system"]: each["strength"] for each in group["systems"]} == pytest.approx(expected, abs=1e-5)
    assert all(each["low"] < each["strength"] < each["high"] for each in group["systems"])


def test_mushra_matches_the_reference(reference_data):
    expected = json.loads((reference_data / "comparisons/expected.json").read_text())["codec-mushra"]
    path = reference_data / "comparisons/codec-mushra.csv"
    (group,) = json.loads(run(path, "--json").stdout)["groups"]
    means = {each["system"]: each["mean"] for each in group["systems"]}
    assert means == pytest.approx(expected["means_after_screening"], abs=1e-5)
    assert group["excluded"] == expected["excluded"]
    assert [each["system"] for each in group["systems"] if each["rank"] is None] == ["Reference", "Anchor"]
    assert humdial.preferences(path, screening=False).groups[0].raters == group["raters"] + 2


@pytest.mark.parametrize(
    "words",
    [
        *("a b tie", "A B TIE", "left right same", "1 2 draw", "first second both", "model_a model_b neither"),
        *(
            "-1 1 0",
            "A>B A<B =",
            "A更好 B更好 差不多",
            "Ａ Ｂ 平局",
            "X X no_preference",
            "x x Equal",
            "Sample_1 Sample_2 tie_(bothbad)",
        ),
    ],
)
def test_choices_are_read_as_people_write_them(tmp_path, words):
    path = table(tmp_path, dict(zip(["a", "b", "tie"], words.split(), strict=True)))
    assert lead(humdial.preferences(path)) == ("X", 0.75)


@pytest.mark.parametrize(
    "header",
    [
        "judge,question_id,model_a,model_b,winner",
        "Listener,Sentence,Left,Right,Preferred",
        "评分员,对话编号,系统A,系统B,选择",
        "worker,item,System 1,System 2,naturalness",
        "WorkerId,Input.item,Input.system_a,Input.system_b,Answer.choice",
    ],
)
def test_usual_headings_need_no_option(tmp_path, header):
    result = humdial.preferences(table(tmp_path, {}, header))
    assert (lead(result), result.groups[0].raters, result.groups[0].items) == (("X", 0.75), 3, 4)


def test_other_headings_and_codes_are_refused_until_they_are_named(tmp_path):
    path = table(tmp_path, {"a": "0", "b": "1", "tie": "2"}, "Person,Satz,Erst,Zweit,Urteil")
    assert "--system-a-column" in run(path).stderr
    columns = ["--rater-column=Person", "--item-column=Satz", "--score-column=Urteil"]
    columns += ["--system-a-column=Erst", "--system-b-column=Zweit"]
    assert "may be codes or grades" in run(path, *columns).stderr
    printed = run(path, *columns, "--answer", "0=a", "--answer", "1=b", "--answer", "2=tie")
    assert "system_a = Erst, system_b = Zweit" in printed.stderr
    assert "X       Y        6/6/0          75.0%" in printed.stdout


@pytest.mark.parametrize(
    ("words", "options", "expected"),
    [
        (["-2", "+2", "0"], {}, ("X", 1)),
        (["-2", "2", "0"], {"positive": "a"}, ("Y", 1)),
        (["1", "7", "4"], {"scale": (1, 7)}, ("X", 1.5)),
        (["Much worse", "Slightly better", "About the same"], {}, ("X", 1)),
    ],
)
def test_cmos_is_the_second_against_the_first(tmp_path, words, options, expected):
    result = humdial.preferences(table(tmp_path, dict(zip(["a", "b", "tie"], words, strict=True))), **options)
    assert (result.groups[0].method, lead(result)) == ("cmos", expected)
    assert any("--positive a" in str(each) for each in result.warnings) is ("positive" not in options)


def test_systems_called_a_and_b_are_not_silently_taken_for_sides(tmp_path):
    path = table(tmp_path, {}, rows=[("A", "B", "A"), ("B", "A", "A"), ("B", "A", "A"), ("A", "B", "B")])
    assert "--winner-names" in str(humdial.preferences(path).warnings[0])
    assert lead(humdial.preferences(path, winner_names=True)) == ("A", 0.75)


def test_one_system_s_name_among_sides_does_not_turn_the_other_answers_round(tmp_path):
    path = table(tmp_path, {}, rows=[("b", "a", "a"), ("c", "a", "b"), ("a", "c", "c")])
    assert "pairs.csv:4: “c” names a system" in run(path).stderr


@pytest.mark.parametrize("heading", ["loser", "Which is worse?", "less_natural", "哪个更差"])
def test_a_column_of_losers_is_not_read_as_winners(tmp_path, heading):
    path = table(tmp_path, {}, f"rater,item,system_a,system_b,{heading}")
    assert "seems to name the worse side" in run(path).stderr
    assert lead(humdial.preferences(path, score_column=heading, answers={"a": "b", "b": "a"})) == ("Y", 0.75)


@pytest.mark.parametrize(
    ("row", "error"),
    [
        (("X", "Y", "maybe"), "pairs.csv:14: “maybe” is not a, b, tie"),
        (("X", "Y", "Z"), "pairs.csv:14: “Z” is not a, b, tie"),
        (("X", "", "a"), "pairs.csv:14: The cell under “system_b” is empty"),
    ],
)
def test_a_bad_line_is_named(tmp_path, row, error):
    result = run(table(tmp_path, {}, rows=[*WINS, row]))
    assert (result.exit_code, result.stdout) == (1, "")
    assert error in result.stderr


def test_what_is_left_out_or_merged_is_said(tmp_path):
    result = humdial.preferences(table(tmp_path, {}, rows=[*WINS, ("X", "X", "a"), ("X", "Y", "NA"), ("x", "Y", "b")]))
    assert result.groups[0].answers == 13
    assert [each.line for each in result.warnings] == [15, 16, 14]


def test_it_says_when_there_are_no_strengths(tmp_path):
    path = table(tmp_path, {}, rows=WINS[:2] * 4)
    (group,) = json.loads(run(path, "--json").stdout)["groups"]
    assert [(each["system"], each["strength"]) for each in group["systems"]] == [("X", None), ("Y", None)]
    assert group["pairs"][0]["share"] == 1
    assert "X never lost or tied against the rest" in run(path).stdout


def test_languages_dimensions_and_judges_stay_apart():
    rows = [
        {"rater": rater, "kind": kind, "item": n, "language": language, "system_a": a, "system_b": b}
        | {"naturalness": side, "empathy": "tie"}
        for n, (a, b, side) in enumerate(WINS)
        for rater, kind, language in [("Ann", "human", "English"), ("Bo", "human", "中文"), ("GPT", "judge", "en")]
    ]
    groups = humdial.preferences(rows).groups
    assert {(g.language, g.dimension, g.judge, g.pairs[0].value, g.pairs[0].low is not None) for g in groups} == {
        (language, dimension, judge, share, bool(judge))
        for language, judge in [("en", None), ("zh", None), ("en", "GPT")]
        for dimension, share in [("naturalness", 0.75), ("empathy", 0.5)]
    }


def test_plain_ratings_are_not_taken_for_mushra():
    rows = [{"rater": n % 2, "system": "X", "item": n // 2, "score": 1 + n % 5} for n in range(10)]
    with pytest.raises(humdial.InputError, match="humdial agreement"):
        humdial.preferences(rows)
