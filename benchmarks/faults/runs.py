"""One run of the workload on an installation of its own, and the order of its faults."""

import json
import os
import random
import shutil
import time
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchmarks.faults.people import Pace, rate_all
from benchmarks.faults.site import Site, small_volume
from benchmarks.harness.stand_in_chat import StandInChat
from benchmarks.harness.stand_in_judge import StandInJudge
from benchmarks.installation import Installation, wait_for
from benchmarks.services import Postgres, Redis, scratch_folder

if TYPE_CHECKING:
    from benchmarks.faults.workload import Workload

LEASE_SECONDS = 5
FULL_DISK_SECONDS = 8
TURN_SECONDS, SLOW_TURN_SECONDS = 0.4, 4


@dataclass
class Outcome:
    counts: dict[str, int]
    harm: dict[str, int]
    results: dict[str, Any]
    turns: int  # that the live system was asked for


def run_workload(corpus: Path, database: str, count: int, kills: int, logs: Path | None = None) -> Outcome:
    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        can_fill = bool(kills) and os.geteuid() == 0
        volume = stack.enter_context(small_volume(scratch / "volume")) if can_fill else scratch
        delay, fault_rate = (0.4, 0.1) if kills else (0, 0)
        judge = stack.enter_context(StandInJudge(delay=delay, fault_rate=fault_rate, retry_after="0"))
        system = stack.enter_context(StandInChat(words=_sum_up, delay=delay))
        transcriber = stack.enter_context(StandInChat())
        broker = stack.enter_context(Redis(scratch / "redis"))
        postgres = stack.enter_context(Postgres(volume / "postgres")) if database == "postgresql" else None
        variables = {
            "CELERY_BROKER_URL": broker.url,
            "DATABASE_URL": postgres.url if postgres else "",
            "HUMDIAL_LEASE_SECONDS": str(LEASE_SECONDS),
            "HUMDIAL_ASR_URL": transcriber.url,
            "HUMDIAL_ASR_MODEL": transcriber.model,
        }
        installation = Installation(volume / "home", {**judge.environment, **variables})
        installation.attach()
        from benchmarks.faults import audit
        from benchmarks.faults.workload import Workload

        if logs:
            stack.callback(_keep_logs, installation.home, logs)
        work, site, pace = Workload(corpus, count), Site(installation, postgres, broker), Pace()
        site.start()
        stack.callback(site.kill)
        work.begin(site.web.url, system, repeat_rate=fault_rate)
        with ThreadPoolExecutor(len(work.raters) + len(work.actors)) as threads:
            working = [threads.submit(rate_all, rater, pace) for rater in work.raters]
            working += [threads.submit(actor.record_all, pace) for actor in work.actors]

            def caught_up() -> bool:
                return pace.held + sum(future.done() for future in working) == len(working)

            try:
                disturb(site, work, pace, caught_up, system, kills, can_fill) if kills else work.import_late_team()
            finally:
                pace.allow(1)
            for future in working:
                future.result()
        judge.delay = 0
        work.finish_jobs()
        for rater in work.raters:  # The driven team's clips, and those that a quota left, go to whoever comes back.
            rater.sign_in()
            rate_all(rater, pace)
        counts = {**site.faults, **audit.count_work(work)}
        return Outcome(counts, audit.count_harm(work), audit.read_results(work), len(system.requests))


def disturb(
    site: Site,
    work: "Workload",
    pace: Pace,
    caught_up: Callable[[], bool],
    system: StandInChat,
    kills: int,
    can_fill: bool,
) -> None:
    """Each fault waits until the people and the drive are over the one before. The last meets the drive's import."""
    rng, faults = random.Random(1), ["crash"] * kills
    for place in range(1, kills, 5):
        faults.insert(place, "outage")
    if can_fill:
        faults.insert(len(faults) // 3, "full disk")
    for number, fault in enumerate(faults, 1):
        system.delay = SLOW_TURN_SECONDS  # so that the drive outlasts a slow machine's people
        wait_for(caught_up, what="the people to get their answers", seconds=300)
        system.delay = 0 if (is_last := number == len(faults)) else TURN_SECONDS
        site.faults["faults that met the drive under way"] += work.wait_for_drive(to_end=is_last)
        if fault == "full disk" or (not can_fill and number == len(faults) // 3 + 1):
            work.import_late_team()
        if fault == "full disk":
            with site.full_disk(FULL_DISK_SECONDS):
                pace.allow(number / len(faults))
            continue
        pace.allow(number / len(faults))
        time.sleep(rng.uniform(0.05, 0.5))
        if fault == "crash":
            site.crash()
        else:
            site.flush_broker()
            site.restart_database(seconds_away=LEASE_SECONDS + 1 if number == 2 else 0)


def _sum_up(messages: list[dict[str, Any]]) -> str:
    """A reply depends on all that came before it, so a dialogue that is resumed wrongly reads differently."""
    return f"Simulated reply {zlib.crc32(json.dumps(messages).encode())}."


def _keep_logs(home: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for log in home.glob("*.log"):
        shutil.copy(log, folder)
