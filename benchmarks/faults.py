"""One workload twice, undisturbed and under faults, on servers that this benchmark starts itself.

No acknowledged rating may be lost or doubled, no job may be stuck, and the scores must come out the same.
Running out of space needs root, to mount a small volume of its own.
"""

import json
import multiprocessing
import os
import random
import subprocess
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import redis

from benchmarks.harness.stand_in_judge import StandInJudge
from benchmarks.installation import Installation, free_port, kill_tree, wait_for
from benchmarks.raters import HttpRater, open_to_panel
from benchmarks.services import Postgres, Redis, scratch_folder
from humdial.demo.corpus import TRACK1_TEAMS, build_track1

RATERS = 20
LATE_TEAM = "Aurora again"


@dataclass
class Outcome:
    figures: dict[str, Any]
    counts: dict[str, int]


@contextmanager
def small_volume(folder: Path) -> Iterator[Path]:
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=700m,mode=755", "tmpfs", str(folder)], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", str(folder)], check=True)


class Site:
    """A web server and two workers, and the ways to hurt them."""

    def __init__(self, installation: Installation, postgres: Postgres | None, broker: Redis) -> None:
        self.installation, self.postgres, self.broker = installation, postgres, broker
        self.port, self.faults = free_port(), Counter[str]()
        self.web = installation.start_server("--no-worker", port=self.port)
        self.workers = [installation.start("worker") for _ in range(2)]

    def close(self) -> None:
        for server in (self.web, *self.workers):
            kill_tree(server.process)

    def kill_web(self) -> None:
        kill_tree(self.web.process)
        self.web = self.installation.start_server("--no-worker", port=self.port)
        self.faults["web server killed"] += 1

    def kill_workers(self) -> None:
        for worker in self.workers:
            kill_tree(worker.process)
        self.workers = [self.installation.start("worker") for _ in self.workers]
        self.faults["both workers killed"] += 1

    def flush_broker(self) -> None:
        redis.Redis.from_url(self.broker.url).flushall()
        self.faults["Redis flushed"] += 1

    def restart_database(self) -> None:
        if self.postgres:
            self.postgres.stop()
            self.postgres.start()
            self.faults["PostgreSQL restarted"] += 1

    def fill_disk(self, seconds: float) -> None:
        filler = self.installation.home.parent / "filler"
        deadline = time.monotonic() + seconds
        with filler.open("wb", buffering=0) as file:
            while time.monotonic() < deadline:
                with suppress(OSError):
                    while file.write(bytes(2**20)):
                        pass
                time.sleep(0.05)
        filler.unlink()
        if self.postgres and self.postgres.process.poll() is not None:  # it shuts down when it cannot write its log
            self.postgres.start()
        self.faults["disk filled"] += 1


def disturb(site: Site, kills: int, import_team: Callable[[], object], can_fill: bool) -> None:
    rng = random.Random(1)
    for number in range(kills):
        for fault in (site.kill_web, site.kill_workers):
            time.sleep(rng.uniform(0.5, 2.5))
            fault()
        if number == kills // 2:
            import_team()
            if can_fill:
                site.fill_disk(10)
        if number % 5 == 1:
            time.sleep(3)  # so that the workers are up, and have to outlive it
            site.flush_broker()
            site.restart_database()
            time.sleep(3)


def work(rater: HttpRater, pause: float) -> None:
    """A score depends on the reply alone, so that it does not matter who happens to get which clip."""
    while clip := rater.clip:
        rater.fetch_audio()
        time.sleep(pause)
        heard = f"{clip['sound']['seconds']}"
        rater.rate(lambda token, dimension: 1 + zlib.crc32(f"{heard}{dimension}".encode()) % 5)  # noqa: B023


def run_workload(folder: Path, database: str, kills: int) -> Outcome:
    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        can_fill = bool(kills) and os.geteuid() == 0
        volume = stack.enter_context(small_volume(scratch / "volume")) if can_fill else scratch
        judge = stack.enter_context(
            StandInJudge(delay=0.4 if kills else 0, fault_rate=0.1 if kills else 0, retry_after="0")
        )
        broker = stack.enter_context(Redis(scratch / "redis"))
        postgres = stack.enter_context(Postgres(volume / "postgres")) if database == "postgresql" else None
        variables = {
            "CELERY_BROKER_URL": broker.url,
            "DATABASE_URL": postgres.url if postgres else "",
            "HUMDIAL_LEASE_SECONDS": "5",
        }
        installation = Installation(volume / "home", {**judge.environment, **variables})
        installation.attach()
        from annotation.domain.studies import official_study
        from challenge.domain.imports import Source, queue_submission
        from challenge.domain.teams import add_team
        from challenge.jobs.runs import start_run
        from humdial.demo.challenges import import_corpus

        challenge = import_corpus("Faults", "humdial-track1", folder / "main")
        checks = dict.fromkeys(["gold_percent", "trap_percent", "repeat_percent"], 0)
        links = open_to_panel(official_study(challenge), RATERS, refuse_hasty_ratings=False, **checks)
        late_team = add_team(challenge, LATE_TEAM, "eliminated")
        site = Site(installation, postgres, broker)
        stack.callback(site.close)
        panel = [HttpRater(site.web.url, link, patience=120) for link in links]
        for rater in panel:
            rater.sign_in()
        start_run(challenge)

        def import_team() -> None:
            reconnect()
            queue_submission(late_team, Source(folder / "late" / "submissions" / "Aurora.zip"))

        with ThreadPoolExecutor(RATERS) as threads:
            working = [threads.submit(work, rater, kills / 14) for rater in panel]
            disturb(site, kills, import_team, can_fill) if kills else import_team()
            for future in working:
                future.result()
        return settle(challenge, panel, site)


def reconnect() -> None:
    from django.db import connection

    connection.close()


def settle(challenge: Any, panel: list[HttpRater], site: Site) -> Outcome:
    from annotation.models import Rating
    from challenge.jobs.runs import start_run
    from challenge.models import Job, Run
    from scoring.domain.evidence import compute_results

    def idle() -> bool:
        busy = Job.objects.filter(state__in=Job.UNFINISHED).exists()
        return not busy and not Run.objects.exclude(state=Run.State.DONE).exists()

    reconnect()
    wait_for(idle, 600, "all jobs to end")
    start_run(challenge)  # for the team that came midway
    wait_for(idle, 600, "all jobs to end")
    for rater in panel:  # a quota can leave the last clips to whoever comes back
        rater.sign_in()
        work(rater, 0)
    stored = Counter(Rating.objects.values_list("assignment__token", "dimension", "score"))
    promised = {
        (token, *score) for rater in panel for token, scores in rater.acknowledged.items() for score in scores.items()
    }
    counts = {
        **site.faults,
        "requests that failed and were sent again": sum(len(rater.failures) for rater in panel),
        "jobs taken over from a dead worker": Job.objects.filter(lost_leases__gt=0).count(),
        "jobs retried after a judge's fault": Job.objects.filter(attempts__gt=0).count(),
        "acknowledged scores": len(promised),
        "lost": len(promised - set(stored)),
        "doubled or unacknowledged": stored.total() - len(promised & set(stored)),
        "jobs that did not finish": Job.objects.exclude(state=Job.State.DONE).count(),
    }
    figures = {
        standing.team: {
            key: (round(figure.value or 0, 9), figure.count, figure.outstanding)
            for key, figure in standing.figures["overall"].items()
        }
        for standing in compute_results(challenge).standings
    }
    return Outcome(figures, counts)


@click.command(help=__doc__)
@click.option("--database", type=click.Choice(["sqlite", "postgresql"]), default="postgresql")
@click.option("--kills", default=20)
@click.option("--count", default=30)
def main(database: str, kills: int, count: int) -> None:
    with scratch_folder() as folder:
        build_track1(folder / "main", count, teams=list(TRACK1_TEAMS), distinct=True, zipped=False)
        build_track1(folder / "late", count, teams=["Aurora"], seed=2)
        # Django is set up once in a process, so each run gets its own.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as processes:
            calm, hurt = (processes.submit(run_workload, folder, database, number).result() for number in (0, kills))
    print(json.dumps(hurt.counts, indent=1))
    print("Scores equal those of the undisturbed run:", calm.figures == hurt.figures)
    failures = [hurt.counts[name] for name in ("lost", "doubled or unacknowledged", "jobs that did not finish")]
    if any(failures) or calm.figures != hurt.figures:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
