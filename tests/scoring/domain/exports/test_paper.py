import io
import shutil
import subprocess
import zipfile
from xml.etree import ElementTree

import pytest

from challenge.domain.departures import disqualify_team
from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import start_run
from challenge.ui.charts import Lines, Point, Series
from challenge.ui.charts.svg import to_svg
from judging.models import Verdict
from scoring.domain.errata.withdrawals import withdraw_items
from scoring.domain.releases.freeze import freeze_release
from tests.fixtures.releases import exported

AWKWARD = r"[*\input{x} R&D_50%#$~^<b>|--``x'' 语音队"


def files_in(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return {name: opened.read(name).decode() for name in opened.namelist()}


def rows_of(latex):
    lines = (line.strip().removesuffix(r" \\") for line in latex.splitlines() if line.endswith(r" \\"))
    return {cells[0]: cells[1:] for cells in (line.split(" & ") for line in lines)}


def texts_of(svg):
    return [each.text for each in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def typeset(files, folder):
    """The text of the PDF that XeLaTeX makes, without spaces."""
    if not (shutil.which("xelatex") and shutil.which("pdftotext")):
        pytest.skip("XeLaTeX or pdftotext is not installed")
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    command = ["xelatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "tables.tex"]
    compiled = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stdout
    log = (folder / "tables.log").read_text(encoding="utf-8", errors="replace")
    assert [line for line in log.splitlines() if line.startswith(("Missing character", r"Overfull \hbox"))] == []
    text = subprocess.check_output(["pdftotext", "-raw", folder / "tables.pdf", "-"], text=True)
    return "".join(text.split()).replace("\u2011", "-")  # The font has one glyph for both hyphens.


def test_the_tables_compile_and_mark_what_is_not_a_plain_result(scored, tmp_path):
    scored.teams.filter(name="Cinder").update(name=AWKWARD, status="late")
    verdicts = Verdict.objects.filter(response__item__task="task1")
    verdicts.filter(response__team__name="Basalt").delete()
    verdicts.filter(response__team__name="Aurora").first().delete()
    files = files_in(exported(scored, "paper"))

    rows = rows_of(files["tables/dimensions.tex"])
    # The judge gives Aurora 5 on every dimension, and its raters a mean of 4 on the last two.
    assert rows["Aurora"][:-2] == [*[r"5.00\dag{}"] * 4, *["5.00"] * 5, "4.00", "4.00", r"4.50\dag{}"]
    assert (rows["Aurora"][-1], rows["Basalt"][-3:]) == ("1", ["Withheld", "--", "--"])
    assert all("Simulated data" in text for name, text in files.items() if name != "tables.tex")

    plotted = texts_of(files["plots/final.svg"])
    assert plotted[plotted.index("Basalt") + 1] == "– Withheld"
    assert plotted[plotted.index("Aurora") + 1].startswith("4.50 [")
    assert plotted[plotted.index("Aurora") + 1].endswith("] †")
    assert f"{AWKWARD} (Late)" in plotted
    assert "var(" not in files["plots/final.svg"]

    assert f"{AWKWARD}(Late)".replace(" ", "").replace("'", "’") in typeset(files, tmp_path)


def test_a_release_of_track_two_keeps_its_tables_and_compiles_in_chinese(track2, humdial, member, client_of, tmp_path):
    start_run(track2)
    run_due_jobs()
    freeze_release(track2, accept_unscored="There is no judge here.")
    zh, en = (track2.items.filter(language=code).count() for code in ("zh", "en"))
    withdraw_items(track2, [track2.items.filter(language="en").first()], reason="It is cut off.", by=None)
    disqualify_team(track2.teams.get(name="Jumpy"), "It broke a rule.", by=None)

    client, address = client_of(member(track2)), f"/api/v1/challenges/{track2.slug}/exports/paper/"
    live, frozen = (files_in(client.get(address + query).getvalue()) for query in ("", "?release=1"))
    assert rows_of(live["tables/data.tex"])["Total"] == [str(zh), str(en - 1), str(zh + en - 1), "1"]
    assert rows_of(frozen["tables/data.tex"])["Total"] == [str(zh), str(en), str(zh + en)]
    assert "Jumpy" in rows_of(frozen["tables/dimensions.tex"]).keys() - rows_of(live["tables/dimensions.tex"]).keys()
    assert all("Jumpy was disqualified" in live[name] for name in ("tables/dimensions.tex", "plots/final.svg"))
    assert [client.get(f"{address}?release={number}").status_code for number in ("2", "x")] == [404, 400]

    options = ["--paper", "--release", "1", "--language", "zh"]
    assert "must end in .zip" in humdial("export", track2.name, "--out", tmp_path / "paper.tex", *options).stderr
    assert humdial("export", track2.name, "--out", tmp_path / "paper.zip", *options).exit_code == 0
    files = files_in((tmp_path / "paper.zip").read_bytes())
    assert track2.releases.get().signature in files["tables/scenarios.tex"]
    assert "队伍" in typeset(files, tmp_path)


def test_a_plot_of_lines_names_even_a_single_series():
    svg = to_svg(Lines("Decay", [Series("<R&D\x08>", [Point(1, 2.0), Point(2, 1.0)])], x_label="Round"), ["A note."])
    assert {"Decay", "<R&D >", "Round", "A note."} <= set(texts_of(svg))
