"""A rater who speaks to a running server as the rating page does, for benchmarks of load and faults."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import httpx

if TYPE_CHECKING:
    from annotation.models import Study

Json = dict[str, Any]


def open_to_panel(study: "Study", count: int, **settings: Any) -> list[str]:
    """Open a study with nothing to do before rating, to new raters spread over its languages. Returns their links.

    Django must be set up, as by `Installation.attach`.
    """
    from annotation.domain.blinding.audio_jobs import queue_audio
    from annotation.models import Rater, Study
    from challenge.accounts.links import issue_link
    from challenge.accounts.members import add_member

    steps = dict.fromkeys(["ask_consent", "ask_profile", "show_instructions", "check_headphones"], False)
    Study.objects.filter(pk=study.pk).update(state=Study.State.OPEN, **{**steps, **settings})
    queue_audio(Study.objects.get(pk=study.pk))
    languages = study.challenge.protocol.languages
    links = []
    for number in range(count):
        name, language = f"Simulated rater {number + 1}", languages[number % len(languages)]
        member = add_member(study.challenge, name, "rater", by=None)
        Rater.objects.create(challenge=study.challenge, user=member.user, name=name, language=language, simulated=True)
        links.append(issue_link(member, by=None, language=language))
    return links


@dataclass
class HttpPerson:
    """With `patience`, it sends a request again for that many seconds while the server is down, as the pages do."""

    server: str
    link: str
    patience: float = 0
    repeat_rate: float = 0  # the share of requests that are sent twice, as when an answer is lost on its way
    failures: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        # Plain HTTP on loopback; loading the certificate store for each of 200 raters would take longer than the run.
        self.client = httpx.Client(base_url=self.server, timeout=60, verify=False, trust_env=False)

    def open_link(self) -> httpx.Response:
        page = self.client.get(self.link, follow_redirects=True).raise_for_status()
        self.client.headers["X-CSRFToken"] = self.client.cookies["csrftoken"]
        return page

    def request(self, method: str, url: str, **body: Any) -> httpx.Response:
        """A refusal is raised at once, since a page would drop the answer or sign its user out."""
        deadline = time.monotonic() + self.patience
        while True:
            try:
                if random.random() < self.repeat_rate:
                    self.client.request(method, url, **body)
                return self.client.request(method, url, **body).raise_for_status()
            except httpx.HTTPError as error:
                self.failures.append(f"{type(error).__name__}: {error}")
                is_refusal = isinstance(error, httpx.HTTPStatusError) and not error.response.is_server_error
                if is_refusal or time.monotonic() >= deadline:
                    raise
                time.sleep(0.25)


@dataclass
class HttpRater(HttpPerson):
    study: int | None = None  # by default, the one that the page opens with
    state: Json = field(default_factory=dict)
    acknowledged: dict[str, Json] = field(default_factory=dict)  # scores by assignment token
    seconds: list[float] = field(default_factory=list)  # that each acknowledged rating took

    def sign_in(self) -> None:
        query = f"?study={self.study}" if self.study else ""
        self.state = self.request("POST", f"{self.open_link().url.path}clips/{query}", json={}).json()

    @property
    def clip(self) -> Json | None:
        """The clip on show, or None when there is nothing left to rate."""
        return next(iter(self.state["clips"]), None)

    def fetch_audio(self) -> None:
        """What the page downloads for the clip on show: the reply or the sides, and the user's last turn."""
        assert self.clip
        spoken = [turn["sound"] for turn in self.clip["turns"] if turn["sound"]]
        replies = [each["sound"] for each in self.clip.get("sides", [self.clip])]
        for sound in filter(None, [*replies, *spoken[-1:]]):
            self.request("GET", sound["url"])

    def rate(self, score: Callable[[str, str], Any] = lambda token, dimension: 3) -> None:
        """Save a rating of the clip on show, and receive the next. `score` is asked for each dimension."""
        clip = self.clip
        assert clip
        scores = {dimension: score(clip["id"], dimension) for dimension in clip["dimensions"]}
        heard = {"heard_seconds": [side["hearing_seconds"] for side in clip["sides"]]} if "sides" in clip else {}
        began = time.perf_counter()
        self.state = self.request("POST", clip["rating_url"], json={"scores": scores, **heard}).json()
        self.seconds.append(time.perf_counter() - began)
        self.acknowledged[clip["id"]] = scores
