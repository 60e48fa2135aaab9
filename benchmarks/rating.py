"""The rater's path on a real server: throughput, the wait between clips, and the weight of the page.

python -m benchmarks.rating [--teams 8] [--count 150] [--raters 20] [--seconds 10]
"""

import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import psutil
from playwright.sync_api import Request, sync_playwright

from benchmarks.harness.rating_page import clip_on_show, listen
from benchmarks.installation import Installation, Server, wait_for
from benchmarks.raters import HttpRater, open_to_panel

CLIPS_IN_BROWSER = 12
# From the Enter key's own time stamp until the next reply can play.
_TIME_NEXT_CLIP = """() => {
    window.waited = new Promise((resolve) => document.addEventListener("keydown", function pressed(event) {
        if (event.key !== "Enter") return;
        document.removeEventListener("keydown", pressed, true);
        const playable = () => resolve(performance.now() - event.timeStamp);
        document.querySelector("#player audio").addEventListener("canplay", playable, {once: true});
    }, true));
}"""


def prepare(folder: Path, teams: int, count: int, raters: int) -> list[str]:
    from annotation.domain.studies import official_study
    from humdial.demo.challenges import import_corpus
    from humdial.demo.corpus import TRACK1_TEAMS, build_track1

    build_track1(folder, count, teams=list(TRACK1_TEAMS)[:teams], zipped=False)
    study = official_study(import_corpus("Rating benchmark", "humdial-track1", folder))
    # Raters with no pause cannot have listened. Gold, traps and repeats stay at their usual rates.
    return open_to_panel(study, raters + 1, refuse_hasty_ratings=False)


def rate_without_pause(server: Server, raters: list[HttpRater], seconds: float, with_audio: bool) -> str:
    def work(rater: HttpRater) -> None:
        while rater.clip and time.monotonic() < began + seconds:
            if with_audio:
                rater.fetch_audio()
            rater.rate()

    for rater in raters:
        rater.seconds.clear()
    process = psutil.Process(server.process.pid)
    began, cpu_before = time.monotonic(), sum(process.cpu_times()[:2])
    with ThreadPoolExecutor(len(raters)) as pool:
        list(pool.map(work, raters))
    elapsed, cpu = time.monotonic() - began, sum(process.cpu_times()[:2]) - cpu_before
    waits = [wait for rater in raters for wait in rater.seconds]
    if len(waits) < 2:
        raise click.ClickException("The raters ran out of clips. Raise --count, or lower --seconds.")
    return (
        f"{len(waits) / elapsed:.0f} a second, {sum(len(rater.failures) for rater in raters)} errors, "
        f"p95 {statistics.quantiles(waits, n=20)[-1] * 1000:.0f} ms, server CPU {cpu / len(waits) * 1000:.1f} ms each"
    )


def rate_in_browser(server: Server, link: str) -> tuple[list[float], int]:
    """Milliseconds from each submit until the next clip is playable, and the bytes of a first visit without audio."""
    from benchmarks.harness.chromium import launch_chromium

    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(base_url=server.url)
        requests: list[Request] = []
        page.on("requestfinished", lambda request: requests.append(request))
        page.goto(link)
        clip_on_show(page)
        page.wait_for_load_state("networkidle")
        sizes = [each.sizes() for each in requests if each.url.startswith("http") and "/audio/" not in each.url]
        waits: list[float] = []
        while len(waits) < CLIPS_IN_BROWSER and clip_on_show(page):
            listen(page, fast=True)
            page.keyboard.type("33")
            page.evaluate(_TIME_NEXT_CLIP)
            page.keyboard.press("Enter")
            if clip_on_show(page):
                waits.append(page.evaluate("window.waited"))
    return waits, sum(size["responseHeadersSize"] + size["responseBodySize"] for size in sizes)


@click.command(help=__doc__)
@click.option("--teams", default=8, type=click.IntRange(1, 8))
@click.option("--count", default=150, help="Dialogues for each language and task.")
@click.option("--raters", default=20)
@click.option("--seconds", default=10.0, help="The length of each run with no pause.")
def main(teams: int, count: int, raters: int, seconds: float) -> None:
    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(Path(folder, "home"))
        installation.attach()
        browser_link, *links = prepare(Path(folder, "corpus"), teams, count, raters)
        from annotation.models import Assignment
        from challenge.models import Job

        with installation.serving() as server:
            wait_for(lambda: not Job.objects.filter(state__in=Job.UNFINISHED).exists(), 900, "the clips to be prepared")
            waits, weight = rate_in_browser(server, browser_link)
            panel = [HttpRater(server.url, link) for link in links]
            for rater in panel:
                rater.sign_in()
            saving = rate_without_pause(server, panel, seconds, with_audio=False)
            with_audio = rate_without_pause(server, panel, seconds, with_audio=True)

        stored = set(Assignment.objects.filter(state=Assignment.State.DONE).values_list("token", flat=True))
    lost = sum(token not in stored for rater in panel for token in rater.acknowledged)
    click.echo(f"{teams} teams, {count} dialogues for each language and task, {raters} simulated raters")
    click.echo(f"Save and get the next clip (target: 100 a second, no errors): {saving}")
    click.echo(f"  also downloading its audio (no target): {with_audio}")
    click.echo(f"  acknowledged but not stored: {lost}")
    click.echo(
        f"Submit to next clip playable (target: under 100 ms): median {statistics.median(waits):.0f} ms, "
        f"worst {max(waits):.0f} ms of {len(waits)}"
    )
    click.echo(f"Rating page without audio (target: under 150 kB): {weight / 1000:.0f} kB")


if __name__ == "__main__":
    main()
