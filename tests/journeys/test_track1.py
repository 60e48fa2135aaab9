"""Track I from an empty server to a published release, in a real browser, with a real worker."""

import csv
import json
import shutil
import zlib
from collections import defaultdict
from fractions import Fraction
from statistics import mean

import openpyxl
import pytest

from annotation.models import Assignment
from benchmarks.harness.organizer import Organizer
from benchmarks.harness.rating_page import clip_on_show, pass_steps, rate_clip
from benchmarks.harness.stand_in_judge import StandInJudge

TEAMS = ("Aurora", "Basalt", "Cinder")
JUDGED = {1: ["task1_d1", "task1_d2", "task1_d3"], 2: ["task2_d1", "task2_d2", "task2_d3"], 3: ["task3_d1"]}


def pick(levels, *about):
    """An arbitrary score that depends on nothing else."""
    return levels[zlib.crc32(repr(about).encode()) % len(levels)]


def scored_replies(corpus):
    """{(team, language, task, dialogue): text}, read straight from the packages."""
    replies = {}
    for file in corpus.glob("submissions/*/HD-Track1/*/*.jsonl"):
        team, language, task = file.parts[-4], file.parts[-2], int(file.stem[-1])
        for dialogue in map(json.loads, file.read_text("utf-8-sig").splitlines()):
            text = dialogue["turns"][1 if task == 3 else 2]["response_text"].split("assistant\n")[-1]
            replies[team, language, task, dialogue["dialogue_id"]] = text
    return replies


def expected_final(team, replies, ratings):
    """Equation 1 in exact fractions, with none of the product's code."""
    by_language = []
    for language in ("zh", "en"):
        values = defaultdict(list)
        for task, number in ((task, number) for task in JUDGED for number in (1, 2, 3)):
            dialogue = f"task{task}_3_{language}_0001_{number:04d}"
            text = replies.get((team, language, task, dialogue))
            penalised = text is None or (language == "zh" and text.isascii())
            levels = [1, 2, 3, 4, 5] if task == 3 else [1, 3, 5]
            values[task] += [Fraction(1 if penalised else pick(levels, text, key)) for key in JUDGED[task]]
            for position, name in enumerate(("tone", "sound") if task == 3 else ()):
                given = [Fraction(scores[position]) for scores in ratings[team, dialogue]]
                assert bool(given) != penalised
                values[name].append(Fraction(1) if penalised else mean(given))
        weights = {1: "0.2", 2: "0.2", 3: "0.1", "tone": "0.25", "sound": "0.25"}
        by_language.append(sum(Fraction(weight) * mean(values[key]) for key, weight in weights.items()))
    return int(mean(by_language) * 100 + Fraction(1, 2)) / 100


@pytest.mark.browser
def test_the_finals_equal_an_independent_calculation(this_installation, track1_corpus, new_page, tmp_path):
    replies = scored_replies(track1_corpus)

    def judge_score(material, dimension, levels):
        last_reply = max(set(replies.values()), key=material.rfind)
        return pick(levels, last_reply, dimension)

    with StandInJudge(score=judge_score) as judge:
        this_installation.variables.update(judge.environment)
        with this_installation.serving() as server:
            organizer = Organizer(new_page(server.url))
            organizer.sign_up(server.output)
            organizer.create("Spring round", "humdial-track1")
            assert organizer.next_step() == "testset"
            testset = shutil.make_archive(tmp_path / "testset", "zip", track1_corpus / "testset")
            assert "18 items" in organizer.import_testset(testset)
            organizer.add_teams(TEAMS)
            reports = {
                team: organizer.import_package(team, track1_corpus / f"submissions/{team}.zip") for team in TEAMS
            }
            assert "task2_3_en_0001_0002 is missing" in reports["Cinder"]
            assert organizer.next_step() == "judge"
            organizer.run()

            assert organizer.next_step() == "raters"
            raters = {"王芳": "zh", "Olive": "en", "Peter": "en"}
            links = organizer.invite_raters(raters)
            organizer.change_study(refuse_hasty_ratings=False, gold_percent=20)
            organizer.set_study("open")
            ratings = defaultdict(list)
            for (name, language), link in zip(raters.items(), links, strict=True):
                page = new_page(server.url, phone=name == "Peter")
                page.goto(link)
                assert page.get_attribute("html", "lang").startswith(language)
                pass_steps(page)
                while token := clip_on_show(page):
                    scores = [pick([1, 2, 3, 4, 5], token, position) for position in (0, 1)]
                    rate_clip(page, *scores, fast=True)
                    assignment = Assignment.objects.get(token=token)
                    if assignment.kind == "real":
                        ratings[assignment.clip.team.name, assignment.clip.item.key].append(scores)
            organizer.set_study("closed")

            assert organizer.next_step() == "releases"
            exports = {suffix: organizer.export(suffix, tmp_path) for suffix in ("json", "csv", "xlsx")}
            archive = organizer.release(tmp_path)
            assert organizer.next_step() is None
            public = new_page(server.url, language="zh")
            public.goto("/public/spring-round/")
            shown = public.inner_text("main")

    expected = {team: expected_final(team, replies, ratings) for team in TEAMS}
    assert sum(map(len, ratings.values())) == 8 + 2 * 9
    leaderboard = json.loads(exports["json"].read_text("utf-8"))["leaderboard"]
    assert {row["team"]: row["final"] for row in leaderboard} == expected
    table = list(csv.reader(exports["csv"].read_text("utf-8-sig").splitlines()))
    sheet = list(openpyxl.load_workbook(exports["xlsx"]).worksheets[0].values)
    for rows in (table, sheet):
        header = [str(title).lower() for title in rows[0]]
        assert {row[header.index("team")]: float(row[header.index("final")]) for row in rows[1:]} == expected
    assert all(f"{final:.2f}" in shown for final in expected.values())
    assert this_installation.run("verify", archive, check=False).returncode == 0
