import io
from datetime import datetime, timedelta, timezone

import openpyxl

from challenge.common.tables import writer
from challenge.common.tables.reader import read_tables
from challenge.common.tables.writer import Sheet, write_csv, write_xlsx

LOOKALIKES = ["=1+1", "+1", "-2+3", "@SUM(A1)", "#N/A"]


def reopened(*sheets):
    write_xlsx(data := io.BytesIO(), sheets)
    return openpyxl.load_workbook(data)


def test_csv_guards_text_but_not_numbers_and_opens_in_excel_with_chinese():
    write_csv(data := io.BytesIO(), Sheet("", ["=队伍"], [["=1+1", " =1", "\tx", -2, None, float("nan")]]))
    assert data.getvalue().decode() == "\ufeff'=队伍\r\n'=1+1,' =1,'\tx,-2,,\r\n"


def test_our_csv_reads_back_as_it_was(tmp_path):
    with (tmp_path / "out.csv").open("wb") as target:
        write_csv(target, Sheet("", list("abcde"), [LOOKALIKES]))
    assert read_tables(tmp_path / "out.csv")[0].rows[0].cells == LOOKALIKES


def test_xlsx_stores_all_text_as_text():
    cells = [cell for row in reopened(Sheet("One", LOOKALIKES, [LOOKALIKES])).active.rows for cell in row]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in LOOKALIKES * 2]


def test_xlsx_takes_what_excel_itself_would_refuse():
    noon_in_beijing = datetime(2026, 1, 5, 12, tzinfo=timezone(timedelta(hours=8)))
    sheet = Sheet("a/b: " + "x" * 40, list("abc"), [["bell\a", "x" * 40_000, noon_in_beijing]])
    workbook = reopened(sheet, sheet)
    assert len(set(workbook.sheetnames)) == 2
    assert all(len(title) <= 31 and "/" not in title for title in workbook.sheetnames)
    text, long_text, moment = (cell.value for cell in workbook.active[2])
    assert (text, len(long_text), moment) == ("bell\ufffd", 32_767, datetime(2026, 1, 5, 4))


def test_rows_past_the_limit_of_a_sheet_go_on_in_the_next(monkeypatch):
    monkeypatch.setattr(writer, "MAX_SHEET_ROWS", 2)
    workbook = reopened(Sheet("Ratings", ["n"], ([number] for number in range(5))))
    assert [[row[0] for row in sheet.values] for sheet in workbook] == [["n", 0, 1], ["n", 2, 3], ["n", 4]]
