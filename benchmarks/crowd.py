"""200 simulated newcomers arrive at one shared link within a minute, and go on to their codes. Target: all are served.

Each goes through every step before rating, fetches every clip's audio and takes a few seconds over each answer.
"""

import io
import random
import re
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from html import unescape
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

import click
import httpx
import numpy as np
import soundfile

from benchmarks.harness.rating_page import count_beeps
from benchmarks.installation import Installation, wait_for
from benchmarks.raters import HttpRater
from benchmarks.services import Postgres, scratch_folder
from humdial.demo.corpus import TRACK1_TEAMS, build_track1

if TYPE_CHECKING:
    from annotation.models import Crowd

THINKING_SECONDS = (5, 10)  # on each page and each clip
STEP_ANSWERS = {"agreed": "on", "education": "bachelor", "experience": "some", "proficiency": "native", "age": "25-34"}
Times = dict[str, list[float]]
_database = Lock()


def hidden_inputs(page: httpx.Response) -> dict[str, str]:
    found = re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', page.text)
    return {name: unescape(value) for name, value in found}


def known_answers(token: str) -> dict[str, Any]:
    """The simulated newcomers are attentive, so they are told the answers of the checks."""
    from django.db import connection

    from annotation.models import Clip

    with _database:
        expected = dict(Clip.objects.get(assignments__token=token).expected)
        connection.close()
    return expected


def take_part(server: str, link: str, number: int, delay: float, times: Times) -> str:
    """Returns the code that the newcomer was given, or else what went wrong."""
    rng, rater = random.Random(number), HttpRater(server, link)

    def visit(name: str, method: str, url: httpx.URL | str, **options: Any) -> httpx.Response:
        began = time.perf_counter()
        page = rater.client.request(method, url, follow_redirects=True, **options).raise_for_status()
        times[name].append(time.perf_counter() - began)
        return page

    time.sleep(delay)
    try:
        page = visit("Open the link", "GET", f"{link}&PROLIFIC_PID={number:024x}")
        page = visit("Sign up", "POST", page.url, data=hidden_inputs(page))
        while step := hidden_inputs(page).get("step"):
            answers: dict[str, Any] = STEP_ANSWERS | hidden_inputs(page)
            if step == "headphones":
                left, right = soundfile.read(io.BytesIO(rater.client.get(f"{page.url.path}headphones/").content))[0].T
                answers |= {"left": count_beeps(left), "right": count_beeps(right)}
            time.sleep(rng.uniform(*THINKING_SECONDS))
            page = visit("A step before rating", "POST", page.url, data=answers)
        rater.link = page.url.path
        rater.sign_in()
        while "redirect" not in rater.state and rater.clip:
            rater.fetch_audio()
            known = known_answers(rater.clip["id"])
            time.sleep(rng.uniform(*THINKING_SECONDS))
            rater.rate(lambda token, dimension, known=known: known.get(dimension, rng.randint(2, 5)))  # type: ignore[misc]
        times["Save and get the next clip"] += rater.seconds
        code = re.search(r'readonly value="([^"]+)"', visit("The code", "GET", page.url).text)
        return code[1] if code else "no code"
    except httpx.HTTPError as error:
        return str(error).splitlines()[0] or type(error).__name__


def open_to_crowd(folder: Path, people: int, batch: int) -> "Crowd":
    from annotation.domain.crowds.terms import set_terms
    from annotation.domain.panel.lifecycle import change_settings, open_study
    from annotation.domain.studies import official_study
    from humdial.demo.challenges import import_corpus

    build_track1(folder, 20, teams=list(TRACK1_TEAMS), distinct=True, zipped=False)
    study = official_study(import_corpus("Crowd", "humdial-track1", folder))
    enough = 2 * people * batch // study.clips.count() + 1
    change_settings(study, by=None, ratings_per_clip=enough, ask_background=True, refuse_hasty_ratings=False)
    open_study(study, by=None)
    return set_terms(study, by=None, max_people=people, batch_clips=batch, batch_checks=2, completed_code="COMPLETED")


def time_organizer(server: str, crowd: "Crowd") -> None:
    from django.urls import reverse

    from challenge.accounts.links import issue_link
    from challenge.accounts.members import add_member

    challenge = crowd.study.challenge
    with httpx.Client(base_url=server, timeout=120, trust_env=False) as client:
        client.get(issue_link(add_member(challenge, "Organizer", "organizer", by=None), by=None))
        for name in ("study", "study-agreement", "study-crowd"):
            url = reverse(name, args=[challenge.slug, crowd.study_id])
            client.get(url)  # The first request also loads code.
            print(f"The organizer's {url}: {client.get(url).raise_for_status().elapsed.total_seconds() * 1000:.0f} ms")


def measure(installation: Installation, folder: Path, people: int, seconds: float, batch: int) -> bool:
    installation.attach()
    from django.urls import reverse

    from challenge.models import Job

    crowd = open_to_crowd(folder / "track1", people, batch)
    link, languages = reverse("crowd-join", args=[crowd.token]), crowd.study.challenge.protocol.languages
    times: Times = defaultdict(list)
    with installation.serving() as server, ThreadPoolExecutor(people) as threads:
        wait_for(lambda: not Job.objects.filter(state__in=Job.UNFINISHED).exists(), 900, "the clips to be prepared")
        delays = np.random.default_rng(1).uniform(0, seconds, people)
        links = [f"{link}?language={languages[number % len(languages)]}" for number in range(people)]
        visits = [threads.submit(take_part, server.url, links[n], n, delays[n], times) for n in range(people)]
        outcomes = Counter(visit.result() for visit in visits)
        for name, taken in times.items():
            median, p95, worst = np.percentile(taken, [50, 95, 100]) * 1000
            print(f"{name}: {len(taken)} times, median {median:.0f} ms, p95 {p95:.0f} ms, worst {worst:.0f} ms")
        time_organizer(server.url, crowd)
    rated = crowd.study.assignments.filter(kind="real", state="done").count()
    print(f"Outcomes: {dict(outcomes)}. Clips rated: {rated} of {people * batch}.")
    return outcomes["COMPLETED"] == people


@click.command(help=__doc__)
@click.option("--database", type=click.Choice(["sqlite", "postgresql"]), default="sqlite")
@click.option("--people", default=200)
@click.option("--seconds", default=60.0, help="Within which they all arrive.")
@click.option("--batch", default=10, type=click.IntRange(2))
def main(database: str, people: int, seconds: float, batch: int) -> None:
    with ExitStack() as stack:
        folder, variables = stack.enter_context(scratch_folder()), {}
        if database == "postgresql":
            variables["DATABASE_URL"] = stack.enter_context(Postgres(folder / "postgres")).url
        if not measure(Installation(folder / "home", variables), folder, people, seconds, batch):
            raise click.ClickException("Not everyone was served.")


if __name__ == "__main__":
    main()
