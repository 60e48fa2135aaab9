"""Freeze a simulated Track I challenge again and again while a writer changes it, on SQLite and on PostgreSQL.

The writer renames teams, excludes and restores raters, corrects ratings, imports packages and overrules verdicts, and
notes the state after each change. An archive is right if it verifies, and holds one of the states that really existed.
"""

import json
import multiprocessing
import random
import time
import zipfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from benchmarks.installation import Installation
from benchmarks.services import Postgres, scratch_folder
from humdial.demo.corpus import build_track1

WRITES_PER_ROUND = 4
PANEL = 3


@dataclass(frozen=True)
class State:
    submissions: set[tuple[str, str]]  # a team's name, and the hash of its package that counts
    ratings: set[tuple[Any, ...]]  # those that count: team, item, dimension, rater and score
    excluded_raters: set[str]
    overrulings: dict[tuple[str, str], dict[str, Any]]  # those in force, by team and item


def state_in_database() -> State:
    """By plain queries and none of the gathering code. Only the one writer calls it, so it needs no snapshot."""
    from annotation.models import Rater, Rating
    from challenge.models import Item, Team
    from judging.models import Verdict

    items = {item.pk: f"{item.language}/{item.task}/{item.key}" for item in Item.objects.all()}
    excluded = set(Rater.objects.filter(state="excluded").values_list("id", flat=True))
    ratings = Rating.objects.filter(current=True, clip__response__current=True).exclude(rater__in=excluded)
    rows = ratings.values_list("clip__team__name", "clip__item", "dimension", "rater", "score")
    # To overrule back to the judge's own scores withdraws the overrulings.
    overrulings = Verdict.objects.filter(source="overruling", response__current=True, withdrawal=None).order_by("id")
    return State(
        set(Team.objects.values_list("name", "submission__digest")),
        {(team, items[item], dimension, f"rater-{rater:03}", score) for team, item, dimension, rater, score in rows},
        {f"rater-{rater:03}" for rater in excluded},
        {
            (team, items[item]): scores
            for team, item, scores in overrulings.values_list("response__team__name", "response__item", "scores")
        },
    )


def state_in_archive(archive: zipfile.ZipFile) -> State:
    def rows(name: str) -> list[dict[str, Any]]:
        return [json.loads(line) for line in archive.read(f"evidence/{name}.jsonl").splitlines()]

    ranked = {standing["team"] for standing in json.loads(archive.read("figures/results.json"))["standings"]}
    cells = ("team", "item", "dimension", "rater", "score")
    return State(
        {(team["name"], team["details"]["digest"]) for team in rows("teams") if team["name"] in ranked},
        {tuple(rating[cell] for cell in cells) for rating in rows("ratings") if not rating["excluded"]},
        {each["rater"] for each in json.loads(archive.read("exclusions.json")) if not each["lifted"]},
        {
            (v["team"], v["item"]): v["scores"]
            for v in rows("verdicts")
            if v["official"] and v["source"] == "overruling"
        },
    )


def write(challenge: Any, packages: list[Path], chance: random.Random) -> str:
    """Makes one change through the functions that pages call, and returns its kind."""
    from annotation.domain.panel.raters import exclude_rater, restore_rater
    from annotation.domain.ratings import NewRating, record_ratings
    from annotation.domain.studies import official_study
    from challenge.domain.edits import edit_team
    from challenge.domain.imports import Source, queue_submission
    from challenge.jobs.execution import execute
    from challenge.jobs.leases import claim
    from judging.domain.verdicts import overrule

    kind = chance.choice(["rename", "exclusion", "rating", "import", "overruling"])
    team, rater = chance.choice(challenge.teams.order_by("id")), chance.choice(challenge.raters.all())
    if kind == "rename":
        edit_team(team, f"Team {chance.getrandbits(32):08x}", [], team.architecture_level)
    elif kind == "exclusion":
        (restore_rater if rater.state == "excluded" else exclude_rater)(rater, "A race", by=None)
    elif kind == "rating":
        study = official_study(challenge)
        clips = study.clips.filter(team=team, language=rater.language, kind="real", state="active")
        record_ratings(study, [NewRating(rater, clip, {clip.dimensions[0]: chance.randint(1, 5)}) for clip in clips])
    elif kind == "import":
        job = queue_submission(team, Source(chance.choice(packages))).job
        if job and claim(job):
            execute(job)
    else:
        response = chance.choice(team.responses.filter(current=True, item__task="task1").order_by("id"))
        overrule(response, {"task1_d1": chance.choice([1, 3, 5])}, reason="A race", author=None)
    return kind


def race(installation: Installation, corpus: Path, rounds: int, seed: int) -> Counter[str]:
    """Runs in a process of its own, since Django is set up for one database only."""
    installation.attach()
    from benchmarks.simulated_challenge import add_ratings, add_verdicts
    from humdial.demo.challenges import import_corpus
    from scoring.domain.releases.freeze import freeze_release
    from scoring.domain.releases.stored import verify_release

    challenge = import_corpus("Raced", "humdial-track1", corpus)
    add_verdicts(challenge)
    add_ratings(challenge, PANEL, PANEL)
    packages, chance = sorted((corpus / "submissions").iterdir()), random.Random(seed)
    counts: Counter[str] = Counter()

    def write_some() -> list[State]:
        states = []
        for _ in range(WRITES_PER_ROUND):
            counts[write(challenge, packages, chance)] += 1
            states.append(state_in_database())
        return states

    with ThreadPoolExecutor(1) as writer:
        for number in range(1, rounds + 1):
            before, delay = state_in_database(), chance.uniform(0, 0.1)
            writing = writer.submit(write_some)
            time.sleep(delay)  # so that the reading begins at any point of any write
            release = freeze_release(challenge, accept_unscored="A race")
            states = [before, *writing.result()]
            with release.archive.open("rb") as file, zipfile.ZipFile(file) as archive:
                frozen = state_in_archive(archive)
            if frozen not in states or not verify_release(release).intact:
                counts["wrong"] += 1
                print(f"Round {number}: release {release.number} is wrong.")
            counts["overtaken"] += frozen != states[-1]
    return counts


@click.command(help=__doc__)
@click.option("--rounds", default=200, help="Releases on each database.")
@click.option("--seed", default=1)
def main(rounds: int, seed: int) -> None:
    wrong = 0
    with scratch_folder() as folder, Postgres(folder / "postgres") as postgres:
        build_track1(folder / "corpus", 2, zipped=False)
        for name, variables in {"SQLite": {}, "PostgreSQL": {"DATABASE_URL": postgres.url}}.items():
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                installation = Installation(folder / f"on-{name}", variables)
                counts = process.submit(race, installation, folder / "corpus", rounds, seed).result()
            failed, overtaken = counts.pop("wrong", 0), counts.pop("overtaken", 0)
            writes = ", ".join(f"{kind} {count}" for kind, count in sorted(counts.items()))
            print(f"{name}: {failed} wrong archives in {rounds} races. Writes: {writes}.")
            print(f"{name}: in {overtaken} races the state changed after the release's moment.")
            wrong += failed
    if wrong:
        raise click.ClickException("Some archives are wrong.")


if __name__ == "__main__":
    main()
