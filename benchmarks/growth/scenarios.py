"""What is measured. A scenario builds its inputs in a folder, and yields each step's name and what it used.

Its keyword arguments are the axes along which it can grow, with their smaller sizes as defaults.
"""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings

import humdial
from authoring.domain.casting import cast_scripts
from authoring.domain.script_sheets import import_scripts
from benchmarks.growth import inputs, pages, recording
from benchmarks.growth.meter import Use, command, measure, run_command
from challenge.models import Challenge, Item

Steps = Iterator[tuple[str, Use]]
TRACK1, TRACK2 = ("--protocol", "humdial-track1"), ("--protocol", "humdial-track2")
NAME = "growth"


def tables(folder: Path, *, systems: int = 30, raters: int = 5, items: int = 20) -> Steps:
    scores, judged, choices = (folder / f"{name}.csv" for name in ("scores", "judged", "choices"))
    measure(partial(inputs.write_scores, scores, systems, raters, items))
    yield "agreement", command("agreement", scores, "--json")
    measure(partial(inputs.write_scores, judged, systems, raters, items, judged=True))
    yield "calibrate", command("calibrate", judged, "--json")
    measure(partial(inputs.write_choices, choices, max(systems // 5, 2), raters, items * 5))
    yield "preferences", command("preferences", choices, "--json")


def components(folder: Path, *, teams: int = 100) -> Steps:
    yield "score", command("score", inputs.write_components(folder / "components.csv", teams), *TRACK1, "--json")


def unlabelled(folder: Path, *, items: int = 5, turns: int = 100) -> Steps:
    yield "check", command("check", inputs.write_dialogues(folder, items, turns, 0, audio=False), *TRACK1)


def dialogues(folder: Path, *, items: int = 5, turns: int = 3) -> Steps:
    testset = inputs.write_dialogues(folder / "testset", items, turns)
    replies = inputs.write_dialogues(folder / "replies", items, turns, team=0)
    yield "check --testset", command("check", replies, "--testset", testset, *TRACK1)
    yield "drive", measure(lambda: humdial.drive(testset, folder / "out", protocol=TRACK1[1], system=_Parrot()).done)


def judging(folder: Path, *, items: int = 3) -> Steps:
    testset = inputs.write_dialogues(folder / "testset", items, 3)
    first, second = (inputs.write_dialogues(folder / f"Team {team}", items, 3, team) for team in range(2))
    command("create", NAME, *TRACK1, "--simulated")
    command("import", "testset", NAME, testset)
    command("import", "submission", NAME, first, "--team", "Team")
    yield "run", command("run", NAME)
    yield "evaluate", command("evaluate", testset, first, *TRACK1, "--report", folder / "report.html")
    yield "compare", command("compare", first, second, "--testset", testset, *TRACK1)


def track1(folder: Path, *, items: int = 5, teams: int = 3, raters: int = 3) -> Steps:
    command("create", NAME, *TRACK1, "--simulated")
    yield "import testset", command("import", "testset", NAME, inputs.write_dialogues(folder / "testset", items, 3))
    packages = [inputs.write_dialogues(folder / f"Team {team}", items, 3, team) for team in range(teams)]
    yield "import submission", measure(partial(_import_each, "submission", packages))
    verdicts = inputs.write_verdicts(folder / "verdicts.jsonl", items)
    yield "import verdicts", measure(partial(_import_each, "verdicts", [verdicts] * teams))
    ratings = inputs.write_ratings(folder / "ratings.csv", items, teams, raters)
    yield "import ratings", command("import", "ratings", NAME, ratings)
    measure(partial(pages.add_studies, raters))
    yield from _results(folder)


def track2(folder: Path, *, length: int = 1, items: int = 1, teams: int = 1) -> Steps:
    measure(partial(inputs.write_duplex, folder, items, length))
    testset, outputs = folder / "testset", folder / "submissions" / "Attentive"
    yield "check --testset", command("check", outputs, "--testset", testset, *TRACK2)
    yield "measure", command("measure", testset, outputs, *TRACK2, "--json")
    command("create", NAME, *TRACK2, "--simulated", "--anchors", "2026")
    yield "import testset", command("import", "testset", NAME, testset)
    yield "import submission", measure(partial(_import_each, "submission", [outputs] * teams, "--transcripts"))
    yield "run", command("run", NAME)
    yield from _results(folder)


def building(folder: Path, *, items: int = 30, actors: int = 2) -> Steps:
    measure(partial(recording.write_lines, folder, items))
    table = folder / "lines.csv"
    yield "assemble", command("assemble", table, folder / "recordings", folder / "out", *TRACK1)
    command("create", NAME, *TRACK1, "--simulated")
    challenge = Challenge.objects.get()
    yield "importing scripts", measure(lambda: bool(import_scripts(challenge, table.read_bytes(), table.name, None)))
    measure(partial(recording.add_actors, actors))
    yield "casting", measure(partial(cast_scripts, challenge, by=None))
    yield "storing takes", measure(partial(recording.store_takes, folder))
    yield "assembling takes", measure(recording.assemble_takes)
    yield from pages.visit_all()


def _import_each(kind: str, packages: list[Path], *options: str) -> None:
    for number, package in enumerate(packages):
        run_command("import", kind, NAME, package, "--team", f"Team {number}", *options)


def _results(folder: Path) -> Steps:
    for suffix in (".xlsx", ".json", ".html", ".zip"):
        yield f"export {suffix}", command("export", NAME, "--out", folder / f"export{suffix}")
    yield "export --paper", command("export", NAME, "--paper", "--out", folder / "paper.zip")
    release, backup = folder / "release.zip", folder / "backup.zip"
    published = ("--publish", "public", "--offer-archive", "--accept-unscored", "Simulated.")
    yield "release", command("release", NAME, "--out", release, *published)
    yield "verify", command("verify", release)
    withdrawn = ["/".join(name) for name in Item.objects.values_list("language", "task", "key")][::10]
    yield "withdraw", command("withdraw", NAME, *withdrawn, "--reason", "Simulated.")
    yield from pages.visit_all()
    yield "doctor", command("doctor")
    yield "prune", command("prune")
    yield "backup", command("backup", "--out", backup)
    shutil.rmtree(settings.HUMDIAL_HOME)
    shutil.copytree(folder.parent / "empty", settings.HUMDIAL_HOME)
    yield "restore", command("restore", backup)


class _Parrot:
    def reply(self, turn: Any, history: Any) -> tuple[str, Any, int]:
        return "I am listening.", turn.speech.samples / 2, turn.speech.rate
