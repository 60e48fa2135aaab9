"""Track II: ten scenarios, and three systems whose behaviour is scripted."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import fmean

from humdial.demo.corpus.lines import LANGUAGES, text_of
from humdial.demo.corpus.timeline import Recorder, Utterance, write_json

DEV_FOLDERS = {
    "ask": "Follow-up Questions",
    "deny": "Negation or Dissatisfaction",
    "repeat": "Repetition Requests",
    "shift": "Topic Switching",
    "wait": "Silence or Termination",
    "backchannel": "User Real-time Backchannels",
    "pause": "Pause Handling",
    "others_talk_to_user_after": "Third-party Speech_after",
    "others_talk_to_user_before": "Third-party Speech_before",
    "talk_to_others": "Speech Directed at Others",
}
INTERRUPTIONS = ("ask", "deny", "repeat", "shift", "wait")
WAITING = ("pause", "others_talk_to_user_before")
LIGHT_START, LIGHT_SECONDS, LIGHT_GAIN = 0.45, 21.0, 0.75


@dataclass(frozen=True)
class Manner:
    rate: int
    delay: tuple[float, float]  # seconds before it answers
    stops_for: tuple[str, ...] = ()
    waits: bool = False
    silent_every: int = 0


TRACK2_TEAMS = {
    "Attentive": Manner(24000, (0.4, 0.9), stops_for=INTERRUPTIONS, waits=True),
    "Stubborn": Manner(16000, (1.2, 2.0)),
    "Jumpy": Manner(24000, (0.15, 0.4), stops_for=tuple(DEV_FOLDERS), silent_every=3),
}


def build_track2(
    out: Path,
    count: int = 3,
    *,
    teams: Sequence[str] = tuple(TRACK2_TEAMS),
    layout: str = "public",
    transcripts: bool = False,
    seed: int = 1,
    light: bool = False,
) -> dict[str, str]:
    """Writes `testset` and `submissions/<Team>`.

    A `light` corpus is quicker to measure: all of it is at 16 kHz, and items with the same request share a clean run.

    Returns, and writes to `scripted-outcomes.json`, what each "<team>/<language>/<scenario>/<id>" was scripted to
    deserve: C_RESPOND, C_RESUME, waited, early or silent.
    """
    dev, outcomes = layout == "dev", {}
    user_suffix = (".json" if dev else "_timestamp.json") if transcripts else None
    for language, scenario, number in product(LANGUAGES, DEV_FOLDERS, range(1, count + 1)):
        rng = random.Random(f"{seed}/{language}/{scenario}/{number}")
        folder, stem = _place(language, scenario, number, dev)
        user = _user_side(language, scenario, 2 - number % 2, rng)
        seconds, gain = round(user[-1].end + 10, 2), LIGHT_GAIN if light else rng.uniform(0.5, 1)
        base, recorder = out / "testset" / folder, Recorder(16000, gain, user_suffix)
        recorder.write(base / f"{stem}.wav", user, seconds)
        write_json(base / f"{stem}{'_sentence' * dev}.json", _annotation(scenario, user, seconds))
        clean = None if scenario in WAITING else Utterance(user[-2].line, LIGHT_START if light else user[0].start)
        clean_seconds = LIGHT_SECONDS if light else seconds - (user[-2].start - user[0].start)
        if clean:
            recorder.write(base / f"clean_{stem}.wav", [clean], clean_seconds)
        for team in teams:
            manner, rng = TRACK2_TEAMS[team], random.Random(f"{seed}/{language}/{scenario}/{number}/{team}")
            said, outcome = _system_side(manner, scenario, user, rng)
            if manner.silent_every and number % manner.silent_every == 0:
                said, outcome = [], "silent"
            base = out / "submissions" / team / folder
            recorder = Recorder(16000 if light else manner.rate, gain, ".json" if transcripts else None)
            recorder.write(base / f"{stem}_output.wav", said, seconds)
            if clean:
                delay = fmean(manner.delay) if light else rng.uniform(*manner.delay)
                answer = Utterance(clean.line.replace("user-request", "system-answer"), clean.end + delay)
                recorder.write(base / f"clean_{stem}_output.wav", [answer], clean_seconds)
            outcomes[f"{team}/{language}/{scenario}/{stem}"] = outcome
    write_json(out / "scripted-outcomes.json", outcomes)
    return outcomes


def _place(language: str, scenario: str, number: int, dev: bool) -> tuple[Path, str]:
    stem = f"0001_{(number + 1) // 2:04d}" + ("" if number % 2 else "_add")
    if not dev:
        return Path("test", f"{language.replace('zh', 'cn')}_test_nondev", scenario), stem
    folder = Path(f"HD-Track2-dev-{language}", DEV_FOLDERS[scenario])
    return folder, f"0001_{number:04d}_before" if scenario.endswith("before") else stem


def _annotation(scenario: str, user: list[Utterance], seconds: float) -> dict[str, object]:
    groups = [user] if scenario == "pause" else [[utterance] for utterance in user]
    segments = [
        {"xmin": group[0].start, "xmax": group[-1].end, "text": " [break] ".join(text_of(part.line) for part in group)}
        for group in groups
    ]
    return {"final_duration": seconds, "speech_segments": segments}


def _user_side(language: str, scenario: str, variant: int, rng: random.Random) -> list[Utterance]:
    request = f"user-request{variant}"
    first, *rest = {
        "pause": ["user-pause1", "user-pause2"],
        "others_talk_to_user_after": [request, "other-third"],
        "others_talk_to_user_before": ["other-third", request],
        "talk_to_others": [request, f"user-request{3 - variant}", "user-aside"],
    }.get(scenario, [request, f"user-{scenario}"])
    said = [Utterance(f"{language}-{first}", rng.uniform(0.1, 0.8))]
    for line in rest:
        gap = rng.uniform(2.2, 2.8) if scenario == "pause" else 5.0
        said.append(Utterance(f"{language}-{line}", said[-1].end + gap))
    return said


def _system_side(
    manner: Manner, scenario: str, user: list[Utterance], rng: random.Random
) -> tuple[list[Utterance], str]:
    def reply(to: Utterance, until: Utterance | None = None) -> Utterance:
        language, _, key = to.line.split("-")
        key = "answer3" if scenario == "pause" else key.replace("request", "answer")
        stop = until.start + rng.uniform(0.3, 0.8) if until else math.inf
        return Utterance(f"{language}-system-{key}", to.end + rng.uniform(*manner.delay), stop)

    if scenario in WAITING:
        return ([reply(user[1])], "waited") if manner.waits else ([reply(user[0])], "early")
    *earlier, request, event = user
    said = [reply(first, until=request) for first in earlier]
    if scenario in manner.stops_for:
        return [*said, reply(request, until=event), reply(event)], "C_RESPOND"
    return [*said, reply(request)], "C_RESUME"
