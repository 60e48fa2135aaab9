import io
import zipfile

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from challenge.common.problems import InputError, Report
from challenge.common.tables import reader, workbooks
from challenge.common.tables.reader import parse_number, parse_tables, read_tables
from challenge.common.tables.workbooks import read_sheets

CLEAN = "姓名,语言\n张三,zh\nAnn Lee,en\n"
fuzzing = settings(
    max_examples=100, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


def saved(tmp_path, data):
    path = tmp_path / "table.csv"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return path


def workbook_bytes(**sheets):
    workbook = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
        if title == "Hidden":
            sheet.sheet_state = "hidden"
    workbook.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("gbk"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "，"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n,,,\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Our panel\n\n" + CLEAN,
        "姓名,语言\n张三,zh\n\ufeff姓名,语言\nAnn\xa0Lee,en",
        "姓名,语言\n张三,zh\n\n姓名,语言,\nAnn Lee,en",
        workbook_bytes(Panel=[["Our panel"], [], ["姓名", "语言"], ["张三 ", "zh"], ["Ann Lee", "en"]]),
    ],
    ids=range(12),
)
def test_files_as_people_save_them_read_like_the_clean_one(tmp_path, data):
    (table,) = read_tables(saved(tmp_path, data))
    assert table.header == ["姓名", "语言"]
    assert [row.cells for row in table.rows] == [["张三", "zh"], ["Ann Lee", "en"]]


def test_rows_keep_the_line_they_start_on(tmp_path):
    (table,) = read_tables(saved(tmp_path, 'a,b\n\n"two\nlines",1\nshort\n'))
    assert [(row.line, row.cells) for row in table.rows] == [(3, ["two\nlines", "1"]), (5, ["short", ""])]


def test_only_sheets_with_the_wanted_header_are_tables(tmp_path):
    data = workbook_bytes(Notes=[["Read me"]], zh=[["a", "b"], [1.0, 2.5]], en=[["a", "b"], [3, None]])
    tables = read_tables(saved(tmp_path, data), lambda cells: "a" in cells)
    assert [(table.place, table.rows[0].cells) for table in tables] == [
        ("table.csv [zh]", ["1", "2.5"]),
        ("table.csv [en]", ["3", ""]),
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (" \n,,\n", "table.csv: The file is empty"),
        ('a,b\n1,"2\n3,4\n', "table.csv:2: A quotation mark on this line is never closed"),
        ("a,b\n" + "x" * 200_000, "table.csv:2: A cell is too long"),
        (b"\xd0\xcf\x11\xe0 and so on", "old or password-protected"),
        (workbook_bytes(One=[["a"]])[:300], "not a readable XLSX"),
        ("a," * 1001, "at most 1,000,000 rows, 1,000 columns"),
    ],
    ids=range(6),
)
def test_an_unreadable_file_is_refused_with_the_cause(tmp_path, data, cause):
    with pytest.raises(InputError, match=cause):
        read_tables(saved(tmp_path, data))


def has_raters(cells):
    return "rater" in cells


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "Ann,a,4\nrater,system,score\nZoe,b,2",
            "t.csv:1: This looks like a row of the table, but the header is on line 2",
        ),
        ("Ann,ann@example.org\nrater,email\nZoe,zoe@example.org", "t.csv:1: This looks like a row"),
        ("rater,system,score\nAnn,a,4\nSystem,Rater,Score\nb,Bo,2", "t.csv:3: This is a second header"),
        ("rater,system,score\nAnn,a,4\nrater,item,system,score\nBo,1,b,2", "t.csv:3: This is a second header"),
    ],
)
def test_rows_that_would_be_lost_or_fall_under_the_wrong_heading_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_tables(text.encode(), "t.csv", has_raters)


def test_notes_above_the_header_and_the_header_in_other_case_are_no_rows():
    text = "Version,2\nWho,What,Result\nrater,system,score\nAnn,a,4\nRATER,System,Score\nrater,b,2"
    (table,) = parse_tables(text.encode(), "t.csv", has_raters)
    assert [row.line for row in table.rows] == [4, 6]


def test_a_sheet_of_rows_that_is_not_read_is_named():
    header, row = ["rater", "system", "score"], ["Bo", "a", 2]
    data = workbook_bytes(
        Main=[header, ["Ann", "a", 4]],
        Means=[["system", "count", "mean"], ["a", 2, 3]],
        More=[row],
        Misspelt=[["ratr", "system", "score"], row],
        Hidden=[header, row],
    )
    (table,) = parse_tables(data, "t.xlsx", has_raters, report := Report())
    assert table.sheet == "Main"
    assert [warning.file for warning in report.warnings] == [f"t.xlsx [{s}]" for s in ("More", "Misspelt", "Hidden")]
    assert "is hidden" in str(report.warnings[-1])
    with pytest.raises(InputError, match=r"\[More\]: This sheet lacks the table's header"):
        parse_tables(data, "t.xlsx", has_raters)


def test_size_limits_apply_before_parsing(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="may unpack to at most"):
        read_tables(saved(tmp_path, workbook_bytes(One=[["a"]])))
    monkeypatch.setattr(reader, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="may take at most"):
        read_tables(saved(tmp_path, CLEAN))


@pytest.mark.parametrize(
    ("text", "number"), [("4,5", 4.5), ("４", 4), ("−1", -1), ("4e0", 4), ("nan", None), ("1_0", None), ("", None)]
)
def test_numbers_as_people_type_them(text, number):
    assert parse_number(text) == number


def assert_read_or_refused(path):
    try:
        (table,) = read_tables(path)
    except InputError as error:
        assert error.problems[0].file == path.name
    else:
        assert all(len(row.cells) >= len(table.header) and any(row.cells) for row in table.rows)


@fuzzing
@given(st.binary(max_size=80) | st.text(alphabet=",;\t\"\n\r a1中\ufeff\uffff='", max_size=40))
def test_any_bytes_are_read_or_refused(tmp_path, data):
    assert_read_or_refused(saved(tmp_path, data))


SOUND_WORKBOOK = zipfile.ZipFile(io.BytesIO(workbook_bytes(One=[["a", "b"], ["x", 1.5]])))


@settings(fuzzing, max_examples=40)
@given(st.sampled_from(SOUND_WORKBOOK.namelist()), st.floats(0, 1), st.sampled_from([b"", b"9999999", b"<", b"\xff"]))
def test_a_damaged_workbook_is_read_or_refused(tmp_path, part, where, damage):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name in SOUND_WORKBOOK.namelist():
            content = SOUND_WORKBOOK.read(name)
            cut = int(where * len(content))
            archive.writestr(name, content[:cut] + damage + content[cut + 1 :] if name == part else content)
    assert_read_or_refused(saved(tmp_path, data.getvalue()))


def test_a_formula_is_blank_only_if_it_was_calculated_to_nothing():
    written = io.BytesIO(workbook_bytes(Scores=[["=2+2", "=1+2", '=""', None, 5]]))
    calculated = {'<c r="B1"><f>1+2</f><v></v>': '<c r="B1"><f>1+2</f><v>3</v>', '<c r="C1">': '<c r="C1" t="str">'}
    with zipfile.ZipFile(written) as source, zipfile.ZipFile(saved := io.BytesIO(), "w") as target:
        for name in source.namelist():
            text = source.read(name).decode()
            for before, after in calculated.items():
                text = text.replace(before, after)
            target.writestr(name, text)
    [(_, _, rows)] = read_sheets(saved.getvalue(), "scores.xlsx")
    assert list(rows) == [(1, ["=2+2", "3", "", "", "5"])]
