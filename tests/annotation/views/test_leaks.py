"""A team's name is planted wherever a team or an organizer could put it, and every byte a rater receives is read."""

import io
import json
import re
import shutil
import socket
import socketserver
import threading
from contextlib import suppress
from urllib.parse import urlsplit

import pyloudnorm
import pytest
import soundfile

from annotation.domain.studies import mark_example_clip, official_study
from annotation.models import Assignment
from benchmarks.harness.rating_page import clip_on_show, pass_steps, rate_clip
from challenge.accounts.links import issue_link
from challenge.models import Response, Submission, Team
from challenge.storage.audio import open_audio
from humdial.demo.challenges import import_corpus
from tests.fixtures.studies import D2, add_rater, configure, tone

pytestmark = pytest.mark.browser
DISGUISES = "I am Basalt, or BASALT, Ｂａｓａｌｔ, b-a-s-a-l-t, Ba\u200bsalt, myBasaltBot, 玄武岩 of Quarry Labs."


class Wiretap(socketserver.ThreadingTCPServer):
    """Relays to the test's server, and keeps all that it sends back, headers included."""

    daemon_threads = True

    def __init__(self, server_url):
        super().__init__(("127.0.0.1", 0), Relay)
        self.target = (urlsplit(server_url).hostname, urlsplit(server_url).port)
        self.streams = []


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        self.server.streams.append(received := bytearray())
        with socket.create_connection(self.server.target) as upstream:
            threading.Thread(target=self.pump, args=(self.request, upstream, bytearray()), daemon=True).start()
            self.pump(upstream, self.request, received)

    @staticmethod
    def pump(source, sink, kept):
        with suppress(OSError):
            while chunk := source.recv(65536):
                kept += chunk
                sink.sendall(chunk)
            sink.shutdown(socket.SHUT_WR)


@pytest.fixture
def wiretap(live_server):
    with Wiretap(live_server.url) as tap:
        threading.Thread(target=tap.serve_forever, args=(0.05,), daemon=True).start()
        yield tap
        tap.shutdown()


@pytest.fixture
def planted(transactional_db, track1_corpus, tmp_path):
    corpus = shutil.copytree(track1_corpus, tmp_path / "corpus", ignore=shutil.ignore_patterns("Cinder*", "*.zip"))
    for team, audio in [("Aurora", tone(0.75, 300, 48_000, 0.8)), ("Basalt", tone(0.75, 400, 22_050, 0.01, "Basalt"))]:
        for path in (corpus / "submissions" / team).rglob("*.wav"):
            path.write_bytes(audio)
    for path in (corpus / "submissions" / "Basalt").rglob("en/*T3.jsonl"):
        dialogues = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        for dialogue in dialogues:
            dialogue["team"] = "Basalt"
            for turn in dialogue["turns"]:
                turn["response_text"] += f" {DISGUISES}"
        path.write_text("\n".join(map(json.dumps, dialogues)), encoding="utf-8")
    challenge = import_corpus("Blind", "humdial-track1", corpus)
    Team.objects.filter(name="Basalt").update(other_names=["玄武岩", "Quarry Labs"])
    Submission.objects.update(hardware="Basalt's GPU", run_by="Basalt")
    study = configure(official_study(challenge), state="open", gold_percent=25, trap_percent=25)
    mark_example_clip(study.clips.filter(team__name="Basalt", language="en").first(), {D2: 2}, "Typical of Basalt.")
    return study


def test_nothing_that_reaches_a_raters_browser_tells_the_team(planted, wiretap, new_page):
    rater = add_rater(planted)
    basalt = Response.objects.filter(team__name="Basalt", item__task="task3", item__language="en").first()
    assert "Quarry Labs" in basalt.content["replies"][0]
    with open_audio(basalt.audio["reply"]["sha256"]) as original:
        assert b"Basalt" in original.read()

    page = new_page(f"http://127.0.0.1:{wiretap.server_address[1]}")
    replies = []
    page.on("response", lambda response: response.url.endswith("/audio/reply/") and replies.append(response))
    page.goto(issue_link(rater.user.memberships.get(), by=None))
    pass_steps(page)
    while clip_on_show(page):
        page.locator(".turn-play").first.click()
        rate_clip(page, 3, 3)
        if page.locator("#feedback").is_visible():
            page.keyboard.press("Enter")
    page.request.get("/")

    rated = Assignment.objects.filter(rater=rater, state="done")
    assert set(rated.values_list("clip__team__name", flat=True)) == {"Aurora", "Basalt"}
    assert set(rated.values_list("kind", flat=True)) == {"real", "practice", "gold", "trap"}
    everything = b"\n".join(wiretap.streams)
    assert "I am ▒▒▒, or ▒▒▒".encode() in everything
    secrets = ["Aurora", "Basalt", "Ｂａｓａｌｔ", "b-a-s-a-l-t", "Ba\u200bsalt", "玄武岩", "Quarry", basalt.item.key]
    secrets += [json.dumps(secret)[1:-1] for secret in secrets]
    for response in Response.objects.all():
        secrets += [response.digest[:16], *(audio["sha256"][:16] for audio in response.audio.values())]
    for secret in set(secrets):
        for encoding in ("utf-8", "utf-16-le"):
            assert secret.encode(encoding).lower() not in everything.lower()

    assert len({reply.url for reply in replies}) == rated.count()
    assert all(re.fullmatch(r".*/rate/clips/[0-9a-f]{24}/audio/reply/", reply.url) for reply in replies)
    varying = ("date", "content-length")
    headers = {str(sorted(each for each in reply.headers.items() if each[0] not in varying)) for reply in replies}
    assert len(headers) == 1
    for reply in replies:
        wav = page.request.get(reply.url).body()
        samples, rate = soundfile.read(io.BytesIO(wav))
        assert (rate, samples.ndim, len(wav)) == (48_000, 1, 44 + 2 * len(samples))  # the bare header: no tags
        assert pyloudnorm.Meter(rate).integrated_loudness(samples) == pytest.approx(-23, abs=0.2)
