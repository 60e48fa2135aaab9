"""200 simulated raters at a natural pace, during an import and a judge run. Target: p95 under 200 ms, no errors."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import click
import numpy as np

from benchmarks.harness.stand_in_judge import StandInJudge
from benchmarks.installation import Installation, wait_for
from benchmarks.raters import HttpRater, open_to_panel
from benchmarks.services import Postgres, scratch_folder
from humdial.demo.corpus import TRACK1_TEAMS, build_track1, build_track2

THINKING_SECONDS = (8, 16)  # to hear a clip and answer


def work(rater: HttpRater, seconds: float, seed: int) -> list[float]:
    """Returns how long each download of a clip's audio took."""
    rng, downloads = random.Random(seed), []
    deadline = time.monotonic() + seconds
    time.sleep(rng.uniform(0, THINKING_SECONDS[1]))
    while rater.clip and time.monotonic() < deadline:
        began = time.perf_counter()
        rater.fetch_audio()
        downloads.append(time.perf_counter() - began)
        time.sleep(rng.uniform(*THINKING_SECONDS))
        rater.rate(lambda token, dimension: rng.randint(2, 5))
    return downloads


def measure(installation: Installation, folder: Path, raters: int, seconds: float, count: int) -> None:
    installation.attach()
    from annotation.domain.studies import official_study
    from challenge.domain.imports import Source, queue_submission
    from challenge.domain.teams import add_team
    from challenge.jobs.runs import start_run
    from challenge.models import Job, Submission
    from humdial.demo.challenges import import_corpus
    from judging.models import Verdict

    build_track1(folder / "track1", count, teams=list(TRACK1_TEAMS), distinct=True, zipped=False)
    build_track2(folder / "track2", max(count // 10, 1), teams=["Attentive"])
    challenge = import_corpus("Load", "humdial-track1", folder / "track1")
    duplex = import_corpus("Imports", "humdial-track2", folder / "track2")
    links = open_to_panel(official_study(challenge), raters)
    with installation.serving() as server, ThreadPoolExecutor(raters) as threads:
        wait_for(lambda: not Job.objects.filter(state__in=Job.UNFINISHED).exists(), 900, "the clips to be prepared")
        panel = [HttpRater(server.url, link) for link in links]
        for rater in panel:
            rater.sign_in()
        start_run(challenge)
        working = [threads.submit(work, rater, seconds, seed) for seed, rater in enumerate(panel)]
        imports = 0
        while not all(future.done() for future in working):
            if not Submission.objects.filter(state=Submission.State.WAITING).exists():
                imports += 1
                queue_submission(add_team(duplex, f"Copy {imports}"), Source(folder / "track2/submissions/Attentive"))
            time.sleep(1)
        downloads = [took for future in working for took in future.result()]
    errors = sum(len(rater.failures) for rater in panel)
    for name, times in (
        ("Save and get the next clip", [s for rater in panel for s in rater.seconds]),
        ("A clip's audio", downloads),
    ):
        median, p95, worst = np.percentile(times, [50, 95, 100]) * 1000
        print(f"{name}: {len(times)} times, median {median:.0f} ms, p95 {p95:.0f} ms, worst {worst:.0f} ms")
    print(f"Errors: {errors}. Meanwhile: {imports} imports, {Verdict.objects.count()} verdicts.")


@click.command(help=__doc__)
@click.option("--database", type=click.Choice(["sqlite", "postgresql"]), default="sqlite")
@click.option("--raters", default=200)
@click.option("--seconds", default=60.0)
@click.option("--count", default=150)
def main(database: str, raters: int, seconds: float, count: int) -> None:
    with ExitStack() as stack:
        folder = stack.enter_context(scratch_folder())
        variables = {**stack.enter_context(StandInJudge(delay=1)).environment, "HUMDIAL_JUDGE_CONCURRENCY": "32"}
        if database == "postgresql":
            variables["DATABASE_URL"] = stack.enter_context(Postgres(folder / "postgres")).url
        measure(Installation(folder / "home", variables), folder, raters, seconds, count)


if __name__ == "__main__":
    main()
