"""The whole 2026 challenge at full size, in a real browser, from an empty server to verified, published releases.

The systems, the judge and 20 of the raters are simulated. With the default sizes it needs about 35 GB of disk.
"""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any
from urllib.parse import urlsplit

import click
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.harness.chromium import DESKTOP, PHONE, launch_chromium
from benchmarks.harness.organizer import Organizer
from benchmarks.harness.rating_page import pass_steps, rate_clip
from benchmarks.harness.stand_in_judge import StandInJudge
from benchmarks.installation import Installation
from benchmarks.services import scratch_folder
from challenge.common.limits import GB
from humdial.demo.corpus import TRACK1_TEAMS, TRACK2_TEAMS, build_track1, build_track2
from humdial.demo.corpus.track1 import pack

SLOW_CONNECTION = {"offline": False, "latency": 400, "downloadThroughput": 200_000, "uploadThroughput": 50_000}
BYTES_PER_COUNT_AND_SIDE = 2 * 32e6  # once in the corpus and once in the store
SLOWEST_SHOWN = 5


@contextmanager
def timed(title: str) -> Iterator[None]:
    began = time.perf_counter()
    yield
    print(f"{time.perf_counter() - began:7.1f} s  {title}", flush=True)


@dataclass
class Rehearsal:
    installation: Installation
    browser: Browser
    url: str
    language: str
    folder: Path
    judge: StandInJudge

    def __post_init__(self) -> None:
        self.organizer = Organizer(self.new_page(DESKTOP))

    def new_page(self, device: dict[str, Any]) -> Page:
        locale = "zh-CN" if self.language == "zh" else "en"
        return self.browser.new_context(base_url=self.url, locale=locale, **device).new_page()

    def track1(self, count: int, clips: int) -> None:
        corpus, organizer = self.folder / "track1", self.organizer
        build_track1(corpus, count, teams=list(TRACK1_TEAMS), distinct=True)
        organizer.create("Track I", "humdial-track1")
        with timed("upload and import the test set"):
            organizer.import_testset(pack(corpus / "testset"))
        organizer.add_teams(TRACK1_TEAMS)
        with timed("upload and import 8 packages"):
            for team in TRACK1_TEAMS:
                organizer.import_package(team, corpus / "submissions" / f"{team}.zip")
        with timed("judge"):
            organizer.run()
        at_desk, on_phone = organizer.invite_raters({"Keyboard": self.language, "Phone": self.language})
        organizer.set_study("open")
        with timed(f"rate {clips} clips by keyboard, heard in real time"):
            self.rate(self.new_page(DESKTOP), at_desk, clips)
        phone = self.new_page(PHONE)
        phone.context.new_cdp_session(phone).send("Network.emulateNetworkConditions", SLOW_CONNECTION)
        with timed("rate 3 clips on a phone, at 1.6 Mbit/s with 400 ms of delay"):
            self.rate(phone, on_phone, 3)
        with timed("20 simulated raters do the rest"):
            self.simulate_panel("Track I")
        organizer.set_study("closed")
        self.finish()

    def rate(self, page: Page, link: str, clips: int) -> None:
        page.goto(link)
        pass_steps(page)
        for number in range(clips):
            rate_clip(page, 2 + number % 4, 2 + number % 3)
        page.context.close()

    def simulate_panel(self, challenge: str) -> None:
        from annotation.models import Study
        from humdial.demo.raters import CAREFUL_PANEL, simulate_raters

        def quality(response: Any, dimension: str) -> float:
            return Random(f"{response.pk}{dimension}").gauss(2.6 + 0.2 * (response.team_id % 8), 0.6)

        simulate_raters(Study.objects.get(challenge__name=challenge), quality, CAREFUL_PANEL * 2)

    def track2(self, count: int, teams: list[str]) -> None:
        corpus, organizer = self.folder / "track2", self.organizer
        if shutil.disk_usage(self.folder).free < count * (1 + len(teams)) * BYTES_PER_COUNT_AND_SIDE + GB:
            raise click.ClickException("There is not enough free disk for Track II at this size.")
        build_track2(corpus, count, teams=teams, transcripts=True)
        organizer.create(f"Track II {count}", "humdial-track2")
        with timed(f"import the test set of {20 * count} items from a folder"):
            organizer.import_testset(corpus / "testset")
        organizer.add_teams(teams)
        with timed(f"import {', '.join(teams)}"):
            for team in teams:
                organizer.import_package(team, corpus / "submissions" / team, transcripts=True)
        shutil.rmtree(corpus)
        if "Stubborn" in teams:
            organizer.set_status("Stubborn", "baseline")
        else:
            organizer.pin_anchors(fastest=0.624, baseline=2.531)  # those of 2026
        with timed("measure and label"):
            organizer.run()
        self.finish()

    def finish(self) -> None:
        with timed("export XLSX"):
            self.organizer.export("xlsx", self.folder)
        with timed("freeze and publish"):
            archive = self.organizer.release(self.folder)
        with timed("verify"):
            self.installation.run("verify", archive)
        pages = self.time_pages()
        names = sorted(pages, key=lambda name: -pages[name])[:SLOWEST_SHOWN]
        slowest = ", ".join(f"{name} {pages[name]:.2f} s" for name in names)
        print(f"           {len(pages)} kinds of page; the slowest first visits: {slowest}", flush=True)

    def time_pages(self) -> dict[str, float]:
        """Follows links from the checklist to one page of each route. Returns the server's time for each."""
        from django.urls import resolve

        page, base = self.organizer.page, self.organizer.base
        waiting, seconds = [base], {}
        while waiting:
            path = waiting.pop(0)
            name = str(resolve(urlsplit(path).path).url_name)
            if name in seconds or "." in path or any(word in name for word in ("audio", "description", "kit")):
                continue
            response = page.goto(path)
            assert response and response.ok, path
            seconds[name] = page.evaluate("performance.getEntriesByType('navigation')[0].responseEnd") / 1000
            waiting += page.locator(f"a[href^='{base}']").evaluate_all(
                "links => links.map(a => a.getAttribute('href'))"
            )
        return seconds


@contextmanager
def rehearsing(language: str, **variables: str) -> Iterator[Rehearsal]:
    """An empty server with its first organizer signed in. It fails if the server logs an error."""
    with ExitStack() as stack:
        folder = stack.enter_context(scratch_folder())
        judge = stack.enter_context(StandInJudge())
        installation = Installation(folder / "home", judge.environment | variables)
        server = stack.enter_context(installation.serving())
        installation.attach()
        os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop in this thread
        browser = launch_chromium(stack.enter_context(sync_playwright()))
        rehearsal = Rehearsal(installation, browser, server.url, language, folder, judge)
        rehearsal.organizer.sign_up(server.output)
        try:
            yield rehearsal
        finally:
            if "Traceback" in server.output:
                raise click.ClickException(f"The server logged an error:\n{server.output}")


@click.command(help=__doc__)
@click.option("--language", type=click.Choice(["en", "zh"]), default="en")
@click.option("--dialogues", default=150, help="Track I, for each language and task; 0 leaves it out.")
@click.option("--clips", default=30, help="Rated by keyboard in the browser.")
@click.option("--count", default=50, help="Track II with three teams; 0 leaves it out.")
@click.option("--full-count", default=250, help="Track II with one team; 0 leaves it out.")
def main(language: str, dialogues: int, clips: int, count: int, full_count: int) -> None:
    with rehearsing(language) as rehearsal:
        if dialogues:
            print(f"Track I: 8 teams, {6 * dialogues} dialogues", flush=True)
            rehearsal.track1(dialogues, clips)
        for size, teams in ((count, list(TRACK2_TEAMS)), (full_count, ["Attentive"])):
            if size:
                print(f"Track II: {len(teams)} of the teams, {20 * size} items", flush=True)
                rehearsal.track2(size, teams)


if __name__ == "__main__":
    main()
