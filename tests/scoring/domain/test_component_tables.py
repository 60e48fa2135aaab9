import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from challenge.common.problems import InputError
from scoring.domain.component_tables import score_table
from scoring.domain.leaderboard.published import published_tracks
from tests.fixtures.snapshots import TRACK1

KEYS = [dimension.key for dimension in TRACK1.dimensions]
HEADER = ",".join(["team", "language", *KEYS])
FOURS, TWOS = ",".join("4" * 9), ",".join("2" * 9)


@pytest.fixture
def score(tmp_path):
    def run(*lines, encoding="utf-8"):
        path = tmp_path / "table.csv"
        path.write_text("\n".join(lines), encoding=encoding)
        return [(each.team, each.final, each.rank) for each in score_table(TRACK1, path).standings]

    return run


def published(reference_data, track):
    with (reference_data / f"published/track{track}-expected.csv").open() as file:
        return [(row["team"], float(row["final"]), int(row["rank"] or 0) or None) for row in csv.DictReader(file)]


@pytest.mark.parametrize("track", [1, 2])
def test_the_command_and_the_page_reproduce_the_published_finals_and_ranks(humdial, reference_data, track):
    table = reference_data / f"published/track{track}-components.csv"
    printed = humdial("score", table, "--protocol", f"humdial-track{track}", "--json").stdout
    rows = [(row["team"], row["final"], row["rank"]) for row in json.loads(printed)["leaderboard"]]
    assert rows == published(reference_data, track)
    assert [(s.team, s.final, s.rank) for s in published_tracks()[track - 1].results.standings] == rows


def test_the_command_prints_a_table_and_warns_of_a_withheld_final(humdial, tmp_path):
    (tmp_path / "t.csv").write_text(f"{HEADER}\nA,zh,{FOURS}\nA,en,{TWOS}\nB,zh,{FOURS}\n")
    result = humdial("score", tmp_path / "t.csv", "--protocol", "humdial-track1")
    assert [line.split()[:4] for line in result.stdout.splitlines()[1:]] == [
        ["1", "A", "ranked", "3.00"],
        ["–", "B", "ranked", "–"],
    ]
    assert "B has no final" in result.stderr and "T1 (en)" in result.stderr


def test_a_row_of_means_is_not_ranked_unseen(humdial, tmp_path):
    (tmp_path / "t.csv").write_text(f"{HEADER}\nA,zh,{FOURS}\nAverage,zh,{FOURS}\n")
    assert (
        "“Average” was taken for a team" in humdial("score", tmp_path / "t.csv", "--protocol", "humdial-track1").stderr
    )


def test_a_chinese_table_with_merged_team_cells_saved_by_excel_reads_like_a_clean_one(score):
    header = ";".join(["队伍", "语言", *(dimension.title.pick("zh") for dimension in TRACK1.dimensions)])
    rows = ["极光队;中文" + ";4,5" * 9, "", ";英文" + ";3" * 9]
    assert score("赛道一成绩", header, *rows, encoding="gbk") == [("极光队", 3.75, 1)]


def test_spellings_of_the_same_name_are_one_team(score):
    assert score(HEADER, f"Aurora (A),zh,{FOURS}", f"aurora （A）,en,{TWOS}") == [("Aurora (A)", 3, 1)]


def test_every_sheet_counts(tmp_path):
    book = Workbook()
    for sheet, language, value in [(book.active, "zh", 4), (book.create_sheet("Second"), "en", 2)]:
        sheet.append(HEADER.split(","))
        sheet.append(["A", language, *[value] * 9])
    book.save(path := tmp_path / "table.xlsx")
    assert score_table(TRACK1, path).standings[0].final == 3
    book["Second"]["B2"] = "zh"
    book.save(path)
    with pytest.raises(InputError, match=r"\[Second\]:2: This row repeats “A” of line 2 \[Sheet\]"):
        score_table(TRACK1, path)


def test_languages_may_stand_in_the_headings_and_dimensions_go_by_their_other_names(tmp_path):
    book = Workbook()
    names = [dimension.aliases[0] for dimension in TRACK1.dimensions]
    book.active.append(["Team", "Status", *(f"{name}_cn" for name in names), *(f"{name} (EN)" for name in names)])
    book.active.append(["A", "Late", *[5] * 9, *[4] * 9])
    book.save(tmp_path / "table.xlsx")
    (standing,) = score_table(TRACK1, tmp_path / "table.xlsx").standings
    assert (standing.status, standing.final, standing.rank) == ("late", 4.5, None)


@pytest.mark.parametrize(
    ("lines", "line", "cause"),
    [
        ([HEADER.removesuffix(",task3_d3")], 1, "lacks these columns: task3_d3"),
        ([HEADER.replace("language,", ""), f"A,{FOURS}"], 1, "lacks these columns: language"),
        ([HEADER + ",Naturalness"], 1, "“Naturalness” means the same"),
        ([HEADER], None, "no teams"),
        ([HEADER, f"A,fr,{FOURS}"], 2, "“fr” is not one of: zh, en"),
        ([HEADER, f",zh,{FOURS}"], 2, "name is empty"),
        ([HEADER, f"A,zh,{FOURS}", f"A,ZH,{TWOS}"], 3, "repeats “A” of line 2"),
        ([HEADER, f"A,zh,{FOURS}", f"a,zh,{TWOS}"], 3, "repeats “A” of line 2"),
        ([HEADER, f"A,zh,{FOURS},5"], 2, "more cells than the header"),
        ([HEADER, f"A,zh,{FOURS}9"], 2, "task3_d3: 49 is above 5"),
        ([HEADER, f"A,zh,0.{FOURS}"], 2, "task1_d1: 0.4 is below 1"),
        ([HEADER, f"A,zh,{FOURS[:-1]}inf"], 2, "“inf” is not a number"),
        ([HEADER + ",status", f"A,zh,{FOURS},winner"], 2, "status “winner”"),
        ([HEADER + ",status", f"A,zh,{FOURS},late", f"A,en,{FOURS},ranked"], 3, "another status"),
    ],
)
def test_a_bad_table_is_refused_with_its_line_and_cause(score, lines, line, cause):
    with pytest.raises(InputError) as refusal:
        score(*lines)
    (problem,) = refusal.value.problems
    assert (problem.file, problem.line) == ("table.csv", line)
    assert cause in str(problem.message)


CELLS = st.sampled_from(["A", "B", "zh", "en", "3", "4.5", "", "-", "1e99", '"']) | st.text(max_size=4)


@given(rows=st.lists(st.lists(CELLS, max_size=12).map(",".join), max_size=4))
def test_any_table_is_scored_within_the_scale_or_refused(score, rows):
    try:
        finals = [final for _, final, _ in score(HEADER, f"Z,zh,{FOURS}", f"Z,en,{FOURS}", *rows)]
    except InputError as refusal:
        assert all(problem.file == "table.csv" for problem in refusal.problems)
    else:
        assert 4 in finals and all(final is None or 1 <= final <= 5 for final in finals)
