"""Each protocol goes through the real commands, jobs and judge client, from import to a verified release."""

import json

import pytest

from benchmarks.harness.stand_in_judge import material_of
from challenge.domain.challenges import find_challenge
from challenge.jobs.execution import run_due_jobs
from challenge.jobs.runs import start_run


@pytest.fixture
def judge(stand_in):
    stand_in.materials = lambda: [material_of(request) for request in stand_in.requests]
    return stand_in


class Lab:
    def __init__(self, humdial, folder):
        self.humdial, self.folder = humdial, folder

    def succeed(self, *arguments):
        result = self.humdial(*arguments)
        assert result.exit_code == 0, result.output
        return result

    def start(self, protocol, testset, *options):
        self.succeed("create", "Lab", "--protocol", protocol)
        self.challenge = find_challenge("Lab")
        self.evaluating = [testset, "--protocol", protocol, *(each.replace("--", "--testset-") for each in options)]
        return self.succeed("import", "testset", "Lab", testset, *options)

    def submit(self, team, package):
        return self.succeed("import", "submission", "Lab", package, "--team", team)

    def run(self):
        self.challenge.refresh_from_db()
        run = start_run(self.challenge)
        run_due_jobs()
        assert [job.problems for job in run.jobs.exclude(state="done")] == []

    def export(self):
        """Each team's overall figures. Nothing may be unscored, and every format must be writable."""
        for suffix in ("json", "xlsx", "html", "tex", "zip"):
            self.succeed("export", "Lab", "--out", self.folder / f"results.{suffix}")
        self.succeed("release", "Lab", "--out", self.folder / "release.zip")
        self.succeed("verify", self.folder / "release.zip")
        self.results = json.loads((self.folder / "results.json").read_text(encoding="utf-8"))
        return {
            row["team"]: {key: figure["value"] for key, figure in row["figures"]["overall"].items()}
            for row in self.results["leaderboard"]
        }

    def evaluate(self, team, package):
        """`humdial evaluate` must give the figures of the last export, but for those of raters. Returns its report."""
        report = self.folder / "report.html"
        testset, *options = self.evaluating
        printed = self.succeed("evaluate", testset, package, *options, "--report", report, "--json")
        (alone,) = json.loads(printed.stdout)["leaderboard"]
        (row,) = [row for row in self.results["leaderboard"] if row["team"] == team]
        for scope, figures in row["figures"].items():
            unrated = {key: figure for key, figure in figures.items() if not figure["ratings"]}
            assert {key: alone["figures"][scope][key] for key in unrated} == unrated
        self.succeed("compare", report, report)
        return report.read_text(encoding="utf-8")

    def table(self, key, team):
        (table,) = [table for table in self.results["tables"] if table["key"] == key]
        return [table["figures"][team]["overall"][column["key"]]["value"] for column in table["columns"]]

    @property
    def ranks(self):
        return {row["team"]: (row["final"], row["rank"]) for row in self.results["leaderboard"]}


@pytest.fixture
def lab(transactional_db, evaluate_here, humdial, tmp_path):
    return Lab(humdial, tmp_path)
