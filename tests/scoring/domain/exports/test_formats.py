import csv
import io
import json
import re
import zipfile

import openpyxl
import pytest

from challenge.domain.challenges import create_challenge
from challenge.protocol import read_protocol_source
from judging.models import Verdict
from scoring.domain.exports.formats import FORMATS
from tests.fixtures.releases import exported
from tests.fixtures.scored import judge_everything

AWKWARD = "=1+1 <b>R&D_50%|[队]"


def rows_of(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=False)) for row in rows]


def test_the_workbook_holds_every_figure_and_no_formula(scored):
    scored.teams.filter(name="Basalt").update(name=AWKWARD)
    workbook = openpyxl.load_workbook(io.BytesIO(exported(scored, "xlsx")))

    assert workbook.sheetnames[:6] == ["Leaderboard", "By language", "By item", "Ratings", "Verdicts", "Method"]
    assert {"Intervals", "Differences", "Agreement", "Calibration"} < set(workbook.sheetnames)
    assert [cell.value for sheet in workbook for row in sheet for cell in row if cell.data_type == "f"] == []
    first, second, _ = rows_of(workbook["Leaderboard"])
    # Aurora: 5 on the judged half of Equation 1, and a mean of 4 from the raters on the other.
    assert (first["team"], first["final"], first["rank"], first["simulated"]) == ("Aurora", 4.5, 1, True)
    assert first["final_low"] < 4.5 < first["final_high"]
    assert second["team"] == AWKWARD
    ratings = rows_of(workbook["Ratings"])
    assert len(ratings) == scored.studies.get().ratings.count()
    assert {row["score"] for row in ratings if row["rater"] == "王芳" and row["system"] == "Aurora"} == {3}
    assert {row["reason"] for row in rows_of(workbook["Verdicts"]) if row["team"] == "Aurora"} == {
        "=About Aurora, 很好"
    }
    assert [(row["language"], row["raters"]) for row in rows_of(workbook["Agreement"])][::2] == [("en", 3), ("zh", 3)]
    assert any("Simulated judge" in str(row["value"]) for row in rows_of(workbook["Method"]))


def test_text_formats_keep_a_teams_name_as_text(scored):
    scored.teams.filter(name="Basalt").update(name=AWKWARD)

    table = exported(scored, "csv")
    assert table.startswith(b"\xef\xbb\xbf")
    assert [row["team"] for row in csv.DictReader(io.StringIO(table.decode("utf-8-sig")))][1] == f"'{AWKWARD}"
    latex = exported(scored, "tex").decode()
    assert r"=1+1 \textless{}b\textgreater{}R\&D\_50\%\textbar{}{[}队] & " in latex
    assert "Aurora & 4.50 & " in latex
    markdown = exported(scored, "md").decode()
    assert r"| =1+1 \<b\>R\&D\_50%\|[队] | " in markdown
    report = exported(scored, "html").decode()
    assert "<b>R&D" not in report
    assert "&lt;b&gt;R&amp;D" in report
    assert all("Simulated data" in text for text in (latex, markdown, report))
    assert "<svg" in report
    assert re.findall(r"<script|<link|src=|href=\"[^#]|url\((?!\"?data:)", report) == []


def test_a_teams_feedback_shows_nothing_of_the_others(scored):
    with zipfile.ZipFile(io.BytesIO(exported(scored, "zip"))) as reports:
        assert reports.namelist() == ["aurora.html", "basalt.html", "cinder.html"]
        page = reports.read("cinder.html").decode()
    assert "About Cinder" in page
    assert "No reply" in page
    assert [name for name in ("Aurora", "Basalt", "王芳", "Olive Marsh") if name in page] == []


def test_a_withheld_final_is_null_and_the_command_warns(track1, humdial, tmp_path):
    judge_everything(track1)
    result = humdial("export", "Track I", "--out", tmp_path / "new" / "out.JSON")
    data = json.loads((tmp_path / "new" / "out.JSON").read_text(encoding="utf-8"))

    assert "Provisional" in result.stderr
    assert (data["simulated"], data["complete"]) == (True, False)
    assert {(row["status"], row["final"], row["rank"]) for row in data["leaderboard"]} == {("ranked", None, None)}
    assert humdial("export", "Track I", "--out", tmp_path / "zh.md", "--language", "zh").exit_code == 0
    assert "队伍" in (tmp_path / "zh.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("out.pdf", [], "must end in one of: .xlsx"),
        ("out.json", ["--sheet", "ratings"], "only for CSV"),
        ("out.json", ["--release", "3"], "no release 3"),
        ("out.json", [], "Import a submission first"),
    ],
)
def test_a_mistake_is_named_and_the_old_file_is_kept(db, humdial, tmp_path, name, options, cause):
    create_challenge("Empty", read_protocol_source("humdial-track1"))
    (tmp_path / name).write_text("before")
    result = humdial("export", "Empty", "--out", tmp_path / name, *options)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["before"]


def test_an_auditor_can_download_every_format_of_track_two(track2, member, client_of):
    client = client_of(member(track2, "auditor"))
    page = client.get(f"/c/{track2.slug}/exports/").text
    for suffix in FORMATS:
        address = f"/c/{track2.slug}/exports/results.{suffix}"
        assert address in page
        name = f"{track2.slug}-paper.zip" if suffix == "paper" else f"{track2.slug}.{suffix}"
        assert client.get(address)["Content-Disposition"] == f'attachment; filename="{name}"'
    table = client.get(f"/c/{track2.slug}/exports/results.csv?sheet=by-item").getvalue()
    assert table.decode("utf-8-sig").startswith("team,language,task,item,dimension,value")
    assert client.get(f"/c/{track2.slug}/exports/results.exe").status_code == 404


def test_imported_verdicts_are_one_judge_in_the_method_however_many_lines_they_came_from(scored):
    for line, verdict in enumerate(Verdict.objects.all()):
        Verdict.objects.filter(pk=verdict.pk).update(source="import", settings={"file": "task1.jsonl", "line": line})
    (judge,) = json.loads(exported(scored, "json"))["models"]["judges"]
    assert (judge["settings"], judge["verdicts"]) == ({}, Verdict.objects.count())
