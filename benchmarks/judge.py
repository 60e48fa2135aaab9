"""How much of the possible rate a judge run reaches, uncached, against a stand-in that takes a fixed time."""

import tempfile
import time
from pathlib import Path

import click

from benchmarks.harness.stand_in_judge import StandInJudge
from benchmarks.installation import Installation, kill_tree, wait_for

TARGET = 0.9


@click.command(help=__doc__)
@click.option("--count", default=150, show_default=True, help="Dialogues for each language and task.")
@click.option("--teams", default=8, show_default=True, type=click.IntRange(1, 8))
@click.option("--concurrency", default=32, show_default=True)
@click.option("--delay", default=1.0, show_default=True, help="Seconds that the stand-in takes.")
def main(count: int, teams: int, concurrency: int, delay: float) -> None:
    with tempfile.TemporaryDirectory() as folder, StandInJudge(delay=delay) as judge:
        variables = {**judge.environment, "HUMDIAL_JUDGE_CONCURRENCY": str(concurrency)}
        installation = Installation(Path(folder) / "home", variables)
        installation.attach()
        from challenge.jobs.runs import start_run
        from challenge.jobs.workers import served_queues
        from challenge.models import Run
        from humdial.demo.challenges import import_corpus
        from humdial.demo.corpus import build_track1
        from humdial.demo.corpus.track1 import TRACK1_TEAMS
        from judging.models import Verdict

        build_track1(Path(folder) / "corpus", count, teams=list(TRACK1_TEAMS)[:teams], distinct=True, zipped=False)
        challenge = import_corpus("Judge benchmark", "humdial-track1", Path(folder) / "corpus")
        worker = installation.start("worker")
        try:
            wait_for(lambda: "judge" in served_queues(), what="the worker")
            started = time.monotonic()
            run = Run.objects.filter(pk=start_run(challenge).pk)
            wait_for(run.exclude(state=Run.State.RUNNING).exists, 24 * 3600, "the run")
            seconds = time.monotonic() - started
        finally:
            kill_tree(worker.process)
        asked = Verdict.objects.filter(status=Verdict.Status.SCORED, cached=False).count()
        cached = Verdict.objects.filter(cached=True).count()

    share = asked / seconds / (concurrency / delay)
    click.echo(f"{asked} verdicts from {len(judge.requests)} requests in {seconds:.1f} s, and {cached} from the cache.")
    click.echo(f"Most requests at once: {judge.most_in_flight} (limit {concurrency}).")
    click.echo(f"Rate: {asked / seconds:.1f} a second, {share:.1%} of the possible (target {TARGET:.0%}).")
    if share < TARGET or judge.most_in_flight > concurrency:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
