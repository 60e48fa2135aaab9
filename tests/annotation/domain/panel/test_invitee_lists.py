import io
from random import Random

import pytest
from openpyxl import Workbook

from annotation.domain.panel.invitee_lists import read_saved_list, read_typed_list
from challenge.common.problems import InputError


def typed(text):
    return read_typed_list(text, "zh", ["zh", "en", "de"])


def saved(text):
    return read_saved_list(text.encode(), "list.csv", "zh", ["zh", "en", "de"])


def people(invitees):
    return [(each.name, each.language) for each in invitees]


@pytest.mark.parametrize("read", [typed, saved])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ann Lee en", [("Ann Lee", "en")]),
        ("Ann Lee (English)", [("Ann Lee", "en")]),
        ("Ann Lee - English", [("Ann Lee", "en")]),
        ("Ann Lee: EN", [("Ann Lee", "en")]),
        ("Ann Lee en-US", [("Ann Lee", "en")]),
        ("Jörg Maß de", [("Jörg Maß", "de")]),
        ("张三　英文", [("张三", "en")]),
        ("张三（英语）", [("张三", "en")]),
        ("Li En, zh", [("Li En", "zh")]),
        ("Wu Chi\nBen\n王英\nAnn (lab 2)", [("Wu Chi", "zh"), ("Ben", "zh"), ("王英", "zh"), ("Ann (lab 2)", "zh")]),
        ("Ann, en, Bo, zh; Cy, en", [("Ann", "en"), ("Bo", "zh"), ("Cy", "en")]),
        ("Ann\ten\tann@example.org\t138 0000 0000", [("Ann", "en")]),
        ("Ann\nBo\nCy;en\nDi,en", [("Ann", "zh"), ("Bo", "zh"), ("Cy", "en"), ("Di", "en")]),
        ("```csv\nname,language\nAnn,en\n```", [("Ann", "en")]),
        ("Listener, en\nBo, en", [("Listener", "en"), ("Bo", "en")]),
        ("name,note,language\nAnn,tall,en\nBo en", [("Ann", "en"), ("Bo", "en")]),
    ],
)
def test_everyone_on_a_list_is_read_with_their_language(read, text, expected):
    assert people(read(text)) == expected


@pytest.mark.parametrize("read", [typed, saved])
@pytest.mark.parametrize(
    "line",
    [
        "Ann, en, Bo",
        "Ann,,Bo",
        "张三、李四、王五",
        "a@x.org, en, b@x.org",
        "Li En",
        "Ann Lee English",
        "English:",
        "en",
    ],
)
def test_a_line_that_could_be_read_in_two_ways_is_refused_by_its_number(read, line):
    with pytest.raises(InputError) as caught:
        read(f"Zoe, en\n{line}")
    assert [problem.line for problem in caught.value.problems] == [2]


@pytest.mark.parametrize("read", [typed, saved])
@pytest.mark.parametrize("text", ["name,language\nAnn,en,Bo,zh", "name,language,name,language\nAnn,en,Bo,zh"])
def test_a_header_hides_nobody(read, text):
    with pytest.raises(InputError):
        read(text)


def test_a_short_first_line_of_a_file_with_no_header_is_neither_dropped_nor_invited():
    with pytest.raises(InputError, match=r"list\.csv:1: This line could be a title or a person"):
        saved("Ann\nBo,en\nCy,en")


def test_every_sheet_of_a_workbook_is_read():
    workbook, file = Workbook(), io.BytesIO()
    for row in (["Ann", "en"], ["Bo", "zh"]):
        sheet = workbook.create_sheet()
        sheet.append(["name", "language"])
        sheet.append(row)
    workbook.save(file)
    assert people(read_saved_list(file.getvalue(), "list.xlsx")) == [("Ann", "en"), ("Bo", "zh")]


@pytest.mark.parametrize("read", [typed, saved])
def test_no_name_in_a_random_list_goes_missing(read):
    rng = Random(1)
    for _ in range(500):
        cells = [rng.choice([f"P{number}q", f"P{number}q", "en", "zh", ""]) for number in range(rng.randint(1, 7))]
        text = "".join(cell + rng.choice([",", "\t", "；", "、", " ", "\n", "\n"]) for cell in ["Zoe", *cells])
        try:
            found = str(people(read(text)))
        except InputError:
            continue
        assert all(cell in found for cell in cells if cell.startswith("P")), text
